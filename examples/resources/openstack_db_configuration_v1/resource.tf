resource "openstack_db_configuration_v1" "busy" {
  name        = "busy"
  description = "Many short connections"

  datastore {
    type    = "mysql"
    version = "8.0"
  }

  configuration {
    name  = "max_connections"
    value = "500"
  }
}
