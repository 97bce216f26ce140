# The databases that sqlbridge-server offers. It reloads this file when it changes.
defaults:
  environment: production

connections:
  - id: shop
    name: Shop
    type: postgres
    host: db.example.com
    database: shop
    user: sqlbridge_reader
    passwordFile: shop-reader.password # beside this file; read at each connect
    ssl:
      mode: verify-system
    roles: ["*"]
    mcp: true # nothing is served without this
    rules: # given to the model along with the schema
      - Revenue leaves out cancelled orders.
    write: # for admins' confirmed writes and index changes; leave it out to allow none
      user: sqlbridge_writer
      passwordFile: shop-writer.password

  - id: billing
    name: Billing
    type: mysql
    connectionString: ${BILLING_URL} # from the server's environment
    roles: [admin]
    mcp: true

  - id: events
    name: Event archive
    type: sqlite
    database: /srv/archive/events.db
    environment: other
    roles: [admin, user]
    mcp: true
