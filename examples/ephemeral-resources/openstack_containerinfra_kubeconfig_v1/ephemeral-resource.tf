ephemeral "openstack_containerinfra_kubeconfig_v1" "apps" {
  cluster_id = "apps"
}

# Pass host, cluster_ca_certificate, client_certificate and client_key to a Kubernetes or Helm provider.
locals {
  kubeconfig = ephemeral.openstack_containerinfra_kubeconfig_v1.apps.raw_config
}
