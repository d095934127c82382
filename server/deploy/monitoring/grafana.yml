# Grafana reads this twice: once for the data source, and once for the dashboard.
apiVersion: 1
datasources:
  - {name: Prometheus, type: prometheus, access: proxy, url: "http://prometheus:9090", isDefault: true}
providers:
  - {name: Tidewire, type: file, options: {path: /etc/grafana/dashboards}}
