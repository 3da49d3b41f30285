resource "openstack_networking_network_v2" "app" {
  name = "app"
}

resource "openstack_networking_subnet_v2" "app" {
  name            = "app"
  network_id      = openstack_networking_network_v2.app.id
  cidr            = "10.0.1.0/24"
  dns_nameservers = ["10.0.0.53"]

  allocation_pool {
    start = "10.0.1.100"
    end   = "10.0.1.200"
  }
}
