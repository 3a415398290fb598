# The image for every node of a cluster. Build it at the top of the arena's checkout:
#
#     docker build --file examples/cluster/Dockerfile --tag REGISTRY/tinyhold-arena .
FROM python:3.11-bookworm AS build
COPY . /source
RUN python -m venv /arena && /arena/bin/pip install --no-cache-dir /source 'ray[default]'

FROM python:3.11-slim-bookworm
# KubeRay's probes use wget. Add what your bots need, here or with pip.
RUN apt-get update && apt-get install --yes --no-install-recommends git nodejs wget \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /arena /arena
# KubeRay starts Ray from a login shell, which resets PATH.
RUN ln -s /arena/bin/ray /arena/bin/orchestrate /usr/local/bin/ \
    && useradd --create-home --uid 1000 arena \
    && echo '{}' >/home/arena/ray_bootstrap_config.yaml
ENV PATH=/arena/bin:$PATH RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=nowhere
USER 1000
WORKDIR /home/arena
