# NEO4J_PASSWORD=... SKG_SINCE=2026-12-01 docker compose -f infra/compose.yaml up -d --scale worker=2
name: skg

x-stage: &stage
  build: { context: .., dockerfile: infra/Dockerfile, target: cpu }
  restart: unless-stopped
  init: true
  stop_grace_period: 30s
  depends_on:
    redis: { condition: service_healthy }
  healthcheck:
    test: ["CMD", "node", "-e", "fetch('http://127.0.0.1:9464/health').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 30s
    timeout: 20s
    retries: 10
    start_period: 30s

x-environment: &environment
  SKG_REDIS: redis://redis:6379
  SKG_LOG: json
  SKG_METRICS: "9464"

services:
  redis:
    image: redis:7
    command: ["redis-server", "--appendonly", "yes", "--appendfsync", "everysec", "--maxmemory-policy", "noeviction"]
    restart: unless-stopped
    volumes: [redis:/data]
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s

  neo4j:
    image: neo4j:${SKG_NEO4J_VERSION:-2026.08.1}-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of at least 8 characters}
      NEO4J_dbms_usage__report_enabled: "false"
    restart: unless-stopped
    volumes: [neo4j:/data]
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    healthcheck:
      test: ["CMD", "wget", "-q", "--spider", "http://127.0.0.1:7474"]
      interval: 5s
      retries: 60

  loader:
    <<: *stage
    command: ["load"]
    environment:
      <<: *environment
      SKG_NEO4J: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
    volumes: [ledger:/data]
    depends_on:
      redis: { condition: service_healthy }
      neo4j: { condition: service_healthy }

  worker:
    <<: *stage
    command: ["worker"]
    environment: *environment

  gpu-worker:
    <<: *stage
    profiles: [gpu]
    build: { context: .., dockerfile: infra/Dockerfile, target: cuda }
    command: ["worker"]
    environment: *environment
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  crawler:
    <<: *stage
    command: ["crawl", "--api"]
    environment:
      <<: *environment
      SKG_SCHEDULE: ${SKG_SCHEDULE:-0 3 * * *}
      SKG_SINCE: ${SKG_SINCE:?set SKG_SINCE to the date from which the first run fetches}
      SKG_SITE: ${SKG_SITE:-}
      SKG_TAGS: ${SKG_TAGS:-}
      SKG_API_KEY: ${SKG_API_KEY:-}

volumes:
  redis:
  neo4j:
  ledger:
