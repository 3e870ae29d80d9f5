# docs/deployment.md says what to put in .env, and how to put TLS in front.
name: bcct

x-app: &app
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data", "${BCCT_BACKUP_DIR:-backups}:/backups"]
  environment:
    BCCT_URL: ${BCCT_URL:?Set it in .env to the address that users will open}
    BCCT_TIME_ZONE: ${BCCT_TIME_ZONE:?Set it in .env, for example to Europe/Lisbon}
    BCCT_REQUIRE_TWO_FACTOR: ${BCCT_REQUIRE_TWO_FACTOR:-}
    BCCT_PROPOSALS: ${BCCT_PROPOSALS:-}
    BCCT_IDLE_MINUTES: ${BCCT_IDLE_MINUTES:-}
    BCCT_API_CALLS_PER_MINUTE: ${BCCT_API_CALLS_PER_MINUTE:-}
    BCCT_FHIR_IDENTIFIER_SYSTEM: ${BCCT_FHIR_IDENTIFIER_SYSTEM:-}
    BCCT_FHIR_IDENTIFIER_TYPES: ${BCCT_FHIR_IDENTIFIER_TYPES:-}
    # In .env it is a folder of the host, which is mounted above.
    BCCT_BACKUP_DIR: ${BCCT_BACKUP_DIR:+/backups}
    BCCT_BACKUP_RECIPIENT: ${BCCT_BACKUP_RECIPIENT:-}
    BCCT_OIDC_ISSUER: ${BCCT_OIDC_ISSUER:-}
    BCCT_OIDC_CLIENT_ID: ${BCCT_OIDC_CLIENT_ID:-}
    BCCT_OIDC_CLIENT_SECRET: ${BCCT_OIDC_CLIENT_SECRET:-}
    BCCT_RETENTION_YEARS: ${BCCT_RETENTION_YEARS:-}
    DATABASE_URL: postgresql://bcct:${POSTGRES_PASSWORD:?Set it in .env to random letters and digits}@postgres:5432/bcct
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?Set it in .env to random letters and digits}@redis:6379/0

x-service: &service
  <<: *app
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  migrate:
    <<: *app
    command: [bcct, migrate]
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *service
    command: [bcct, web, --host, 0.0.0.0, --port, "8000"]
    # Only this machine's proxy may connect, since its forwarded headers are believed.
    ports: ["127.0.0.1:${BCCT_PORT:-8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        # Docker passes a hospital's HTTP_PROXY into containers, and this must not go through it.
        - >-
          from urllib.request import ProxyHandler, build_opener;
          build_opener(ProxyHandler({})).open("http://127.0.0.1:8000/health/")
      timeout: 15s
      start_period: 60s

  worker:
    <<: *service
    command: [bcct, worker]
    deploy: {replicas: 2}
    healthcheck:
      test: [CMD, bcct, worker, --check]
      interval: 60s
      start_period: 60s

  postgres:
    image: postgres:17
    shm_size: 256m  # Parallel queries can outgrow Docker's 64 MB.
    restart: unless-stopped
    # A refused statement would otherwise be logged with the patient's values in it.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: bcct
      POSTGRES_DB: bcct
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image opens only once it has finished creating the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, bcct]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    # It carries only the ids of jobs, which the database also holds, so it saves nothing.
    command:
      - redis-server
      - --port
      - "6379"
      - --save
      - ""
      - --requirepass
      - ${REDIS_PASSWORD:?}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]
      interval: 5s

volumes:
  backups:  # It stays empty, and stands in for BCCT_BACKUP_DIR when that is unset.
  data:
  database:
