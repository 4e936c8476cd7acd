# Two targets: `plain` runs every service but the renderer, and `chromium` runs that too.
FROM python:3.13-slim-trixie AS build
RUN python -m venv /opt/evercrawl
WORKDIR /source
COPY . .
RUN /opt/evercrawl/bin/pip install --no-cache-dir --constraint constraints.txt ".[api,archive,monitor]"

FROM build AS build-chromium
RUN /opt/evercrawl/bin/pip install --no-cache-dir --constraint constraints.txt ".[render]"

FROM python:3.13-slim-trixie AS runtime
RUN useradd --uid 10001 --home-dir /tmp evercrawl && install -d -o evercrawl /state
ENV PATH=/opt/evercrawl/bin:$PATH EVERCRAWL_STATE_DIR=/state
WORKDIR /state
ENTRYPOINT ["evercrawl"]

FROM runtime AS chromium
RUN apt-get update && apt-get install --yes --no-install-recommends chromium && rm -rf /var/lib/apt/lists/*
COPY --from=build-chromium /opt/evercrawl /opt/evercrawl
USER 10001

FROM runtime AS plain
COPY --from=build /opt/evercrawl /opt/evercrawl
USER 10001
