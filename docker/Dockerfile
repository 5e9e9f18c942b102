# From the repository's root: docker build -f docker/Dockerfile -t activefusion .

FROM python:3.11-slim AS build
COPY . /source
WORKDIR /source
# Building the package builds the web page too, with a Node that uv fetches and then discards.
# As constraints, requirements-dev.txt pins the extras and the build's tools without adding any.
RUN pip install --no-cache-dir --constraint requirements-dev.txt uv \
 && python -m venv /opt/activefusion \
 && uv pip install --no-cache --python /opt/activefusion --requirements requirements.txt \
    --constraints requirements-dev.txt --build-constraints requirements-dev.txt ".[scale]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home activefusion \
 && install --directory --owner activefusion --mode 700 /data
COPY --from=build /opt/activefusion /opt/activefusion
ENV PATH=/opt/activefusion/bin:$PATH \
    ACTIVEFUSION_HOME=/data \
    NUMBA_CACHE_DIR=/data/kernels \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["activefusion", "serve", "--host", "0.0.0.0", "--no-browser"]
