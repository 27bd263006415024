# Its passwords come from the environment or from .env: see docs/bi.md.
name: vesica

x-vesica: &vesica
  build: {context: ., target: vesica, args: &user {USER_ID: "${USER_ID:-1000}"}}
  environment:
    VESICA_DATABASE_URL: postgresql://vesica@postgres:5432/vesica
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  depends_on:
    postgres: {condition: service_healthy}

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: vesica
      POSTGRES_PASSWORD: *password
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 1gb
    healthcheck:
      # By TCP: while the database is being made, a passing server answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=vesica]
      interval: 5s
      retries: 24
    restart: unless-stopped

  # `up` makes the tables and views. Any command: docker compose run --rm vesica demo
  vesica:
    <<: *vesica
    command: [list, cohorts]
    volumes: ["vesica:/state", "${VESICA_FILES:-.}:/files"]

  # Superset gets the read-only login, and never the owner's.
  read-only-address:
    <<: *vesica
    profiles: [superset]
    entrypoint: [sh, -c, "vesica db url --read-only > /address/url"]
    volumes: ["vesica:/state", "address:/address"]

  superset:
    profiles: [superset]
    build: {context: ., target: superset, args: *user}
    command:
      - sh
      - -c
      - export VESICA_READ_ONLY_URL="$$(cat /address/url)"; exec python dashboard/start.py --bind=0.0.0.0:8088
    environment:
      # Compose would insist on it without the profile too, so start.py does.
      SUPERSET_ADMIN_PASSWORD: ${SUPERSET_ADMIN_PASSWORD:-}
    ports: ["127.0.0.1:${SUPERSET_PORT:-8088}:8088"]
    volumes: ["superset:/state", "address:/address:ro"]
    depends_on:
      read-only-address: {condition: service_completed_successfully}
    restart: unless-stopped

volumes:
  postgres:
  vesica:
  superset:
  address:
