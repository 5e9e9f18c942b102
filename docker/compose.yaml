# The web server, workers, PostgreSQL and Redis. There are no default secrets: put the two
# passwords in docker/.env, as docs/deployment.md shows.

x-activefusion: &activefusion
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://activefusion:${POSTGRES_PASSWORD:?set it in docker/.env}@postgres/activefusion
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in docker/.env}@redis/0
    ACTIVEFUSION_URL: ${ACTIVEFUSION_URL:-}
    ACTIVEFUSION_HOSTS: ${ACTIVEFUSION_HOSTS:-}
    ACTIVEFUSION_TRUSTED_PROXY: ${ACTIVEFUSION_TRUSTED_PROXY:-}
    ACTIVEFUSION_SECRET_KEY: ${ACTIVEFUSION_SECRET_KEY:-}
    ACTIVEFUSION_LEASE_SECONDS: ${ACTIVEFUSION_LEASE_SECONDS:-}
    ACTIVEFUSION_UPLOAD_MB: ${ACTIVEFUSION_UPLOAD_MB:-}
    ACTIVEFUSION_JSON_MB: ${ACTIVEFUSION_JSON_MB:-}
    ACTIVEFUSION_STORAGE_MB: ${ACTIVEFUSION_STORAGE_MB:-}
    ACTIVEFUSION_BATCH_JOBS: ${ACTIVEFUSION_BATCH_JOBS:-}
    ACTIVEFUSION_QUEUED_JOBS: ${ACTIVEFUSION_QUEUED_JOBS:-}
    ACTIVEFUSION_JOB_SECONDS: ${ACTIVEFUSION_JOB_SECONDS:-}
    ACTIVEFUSION_JOB_MEMORY_MB: ${ACTIVEFUSION_JOB_MEMORY_MB:-}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *activefusion
    command: [activefusion, serve, --host, 0.0.0.0, --port, "8000", --workers, "0", --no-browser]
    ports:
      # Loopback only: other machines come in through a proxy that adds TLS.
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/api/health/")
      interval: 10s
      timeout: 5s
      start_period: 3m

  worker:
    <<: *activefusion
    command: [activefusion, worker, --workers, "2"]
    healthcheck:
      test: [CMD, activefusion, worker, --check]
      interval: 1m
      timeout: 30s
      start_period: 3m

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: activefusion
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, activefusion]
      interval: 5s

  redis:
    # It holds only the messages that wake workers, so nothing of it is saved.
    image: redis:7.0
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in docker/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in docker/.env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

volumes:
  data:
  database:
