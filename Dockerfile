# Two targets: `plain` runs every service but the renderer, and `chromium` runs that too.
ARG BASE=python:3.13-slim-trixie

FROM $BASE AS build
RUN python -m venv /opt/evercrawl
WORKDIR /source
COPY . .
RUN /opt/evercrawl/bin/pip install --no-cache-dir --constraint constraints.txt ".[api,archive,monitor]"

FROM build AS build-chromium
RUN /opt/evercrawl/bin/pip install --no-cache-dir --constraint constraints.txt ".[render]"

FROM $BASE AS runtime
RUN apt-get update && apt-get install --yes --no-install-recommends tini && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from the folder on which it is mounted.
RUN useradd --uid 10001 --home-dir /tmp evercrawl && install -d -o evercrawl /state /key
ENV PATH=/opt/evercrawl/bin:$PATH EVERCRAWL_STATE_DIR=/state
WORKDIR /state
# The first process inherits the helpers of each browser that ends, and Python would leave them as zombies.
ENTRYPOINT ["tini", "-s", "--", "evercrawl"]

FROM runtime AS chromium
RUN apt-get update && apt-get install --yes --no-install-recommends chromium-headless-shell && rm -rf /var/lib/apt/lists/*
COPY --from=build-chromium /opt/evercrawl /opt/evercrawl
USER 10001

FROM runtime AS plain
COPY --from=build /opt/evercrawl /opt/evercrawl
USER 10001
