import { scenario } from "../../support/scenario.ts";

// Upstream lacks `skip_kubeconfig`, and cannot change a group's limits together with its count.
const configuration = (name, n) => `
  resource "openstack_containerinfra_clustertemplate_v1" "template" {
    name                = "${name}"
    coe                 = "kubernetes"
    image               = "kubernetes"
    flavor              = "m1.tiny"
    master_flavor       = "m1.tiny"
    external_network_id = "public"
    labels              = { inherited = "1" }
  }
  resource "openstack_containerinfra_cluster_v1" "cluster" {
    name                = "${name}"
    cluster_template_id = openstack_containerinfra_clustertemplate_v1.template.id
    node_count          = ${n}
  }
  data "openstack_containerinfra_clustertemplate_v1" "found" {
    name = openstack_containerinfra_clustertemplate_v1.template.name
  }`;

scenario("a plain cluster", {
  needs: ["real", "container-infra"],
  steps: [1, 2].map((n) => ({ hcl: ({ name }) => configuration(name, n) })),
});
