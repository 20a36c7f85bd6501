# Any image with Python 3.11 or later, and its venv module, will do.
ARG BASE_IMAGE=python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS build
COPY pyproject.toml README.md LICENSE /source/
COPY roboscout /source/roboscout
RUN python3 -m venv /opt/roboscout && /opt/roboscout/bin/pip install --no-cache-dir /source

FROM ${BASE_IMAGE}
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin roboscout \
    && install -d -o roboscout -g roboscout /var/lib/roboscout /var/cache/roboscout
COPY --from=build /opt/roboscout /opt/roboscout

# Kernels that are compiled for the builder's own processor would be compiled again on any other.
ARG KERNEL_CPU=generic
ENV PATH=/opt/roboscout/bin:$PATH \
    NUMBA_CPU_NAME=${KERNEL_CPU} \
    NUMBA_CPU_FEATURES="" \
    NUMBA_CACHE_DIR=/var/cache/roboscout \
    ROBOSCOUT_STATE_DIR=/var/lib/roboscout
USER 10001
RUN python -c "import roboscout.service.ssl_source; roboscout.Recognizer().warm_up(); roboscout.service.ssl_source.warm_up()"

# The endpoints stay on loopback unless they are changed, and then they need keys: see docs/production.md.
VOLUME /var/lib/roboscout
EXPOSE 5555 5556 5557
HEALTHCHECK --interval=10s --timeout=8s --start-period=30s CMD ["roboscout", "health"]
ENTRYPOINT ["roboscout"]
CMD ["serve"]
