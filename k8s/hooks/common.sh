# Each hook acts where skaffold deploys. Run by hand, it acts where kubectl does.
set -eu
namespace=${SKAFFOLD_NAMESPACES:-}

kubectl() {
    command kubectl --context="${SKAFFOLD_KUBE_CONTEXT:-}" --namespace="${namespace%%,*}" "$@"
}

fail() {
    echo "evercrawl: $*" >&2
    exit 1
}
