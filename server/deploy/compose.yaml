name: tidewire

services:
  server:
    build: {context: ../.., dockerfile: server/deploy/Dockerfile}
    image: tidewire-server
    environment:
      TIDEWIRE_SCENE: ${TIDEWIRE_SCENE:-sea}
    ports: ["7654:7654/udp", "127.0.0.1:7655:7655"]
    volumes: ["state:/var/lib/tidewire"]
    tmpfs: [/tmp]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: on-failure # a drained server exits with 0, and stays stopped

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v2.53.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./monitoring:/etc/prometheus:ro", "series:/prometheus"]
    restart: unless-stopped

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:11.1.0
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./monitoring/grafana.yml:/etc/grafana/provisioning/datasources/tidewire.yml:ro
      - ./monitoring/grafana.yml:/etc/grafana/provisioning/dashboards/tidewire.yml:ro
      - ./monitoring/dashboard.json:/etc/grafana/dashboards/tidewire.json:ro
    restart: unless-stopped

volumes:
  state:
  series:
