version: 2

broker:
  nodeId: ${NODE_ID:-0}
  dataDirectory: /var/lib/broker

  listeners:
    - name: internal
      address: 127.0.0.1
      port: 9092
    - name: external
      port: 9093
      tls:
        certFile: /etc/broker/tls.crt
        keyFile: /etc/broker/tls.key
        requireClientAuth: true

  seeds:
    - {address: broker-0.example.com}
    - {address: broker-1.example.com, port: 33146}

  superuser:
    name: admin
    password: ${ADMIN_PASSWORD}

  features: +tiered_storage,-quotas

  plugins:
    audit: {sampleRate: 0.1, topics: [orders, payments]}
