flavors: [{ name: b3-8, vcpus: 2, ram: 8192, disk: 50 }]
images: [{ name: Debian 13 }]
external_networks: [{ name: Ext-Net, cidr: 198.51.100.0/24 }]
availability_zones: [{ name: par-a, hosts: 3 }]
