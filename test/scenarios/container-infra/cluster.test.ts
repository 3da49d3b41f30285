import { createPrivateKey, X509Certificate } from "node:crypto";
import { expect } from "vitest";
import { parse } from "yaml";
import { scenario } from "../../support/scenario.ts";

const template = (label, name, settings = "") => `
  resource "openstack_containerinfra_clustertemplate_v1" "${label}" {
    name                = "${name}"
    coe                 = "kubernetes"
    image               = "kubernetes"
    flavor              = "m1.tiny"
    master_flavor       = "m1.tiny"
    external_network_id = "public"
    ${settings}
  }`;

scenario("a cluster template", {
  needs: ["real", "container-infra"],
  steps: [
    {
      hcl: ({ name }) =>
        template(
          "subject",
          name,
          'labels = { a = "it\'s" }\nhttp_proxy = "http://proxy.invalid"\napiserver_port = 6443',
        ),
      async check({ fetch, http, name }) {
        const shown = await fetch("subject");
        expect(shown).toMatchObject({ name, labels: { a: "it's" }, floating_ip_enabled: false });
        // The list stands in for reads.
        expect((await http("container-infra").get("clustertemplates")).clustertemplates).toContainEqual(shown);
      },
    },
    {
      hcl: ({ name }) => `${template(
        "subject",
        `${name}-2`,
        `labels              = { b = "say \\"ü\\", 'x'" }
         floating_ip_enabled = true
         master_lb_enabled   = true
         docker_volume_size  = 5
         dns_nameserver      = "192.0.2.53"
         network_driver      = "calico"`,
      )}
        data "openstack_containerinfra_clustertemplate_v1" "found" {
          name = openstack_containerinfra_clustertemplate_v1.subject.name
        }`,
      updates: ["subject"],
      async check({ fetch, state }) {
        const changed = { labels: { b: `say "ü", 'x'` }, floating_ip_enabled: true, docker_volume_size: 5 };
        expect(await fetch("subject")).toMatchObject({ ...changed, http_proxy: null, apiserver_port: null });
        expect(state("data.found")).toMatchObject({ ...changed, image: "kubernetes", cluster_distro: "ubuntu" });
      },
    },
    {
      hcl: ({ name }) => template("subject", name),
      updates: ["subject"],
      async check({ fetch }) {
        const { labels, floating_ip_enabled } = await fetch("subject");
        expect([labels ?? {}, floating_ip_enabled]).toEqual([{}, false]);
      },
    },
  ],
});

const cluster = (name, { first = "", from = "first", own, group, more = "" }) => `
  ${template("first", `${name}-first`, `labels = { inherited = "1" }\n${first}`)}
  ${template("second", `${name}-second`, 'labels = { inherited = "1" }')}
  resource "openstack_containerinfra_cluster_v1" "cluster" {
    name                = "${name}"
    cluster_template_id = openstack_containerinfra_clustertemplate_v1.${from}.id
    labels              = { own = "2" }
    merge_labels        = true
    ${own}
  }
  resource "openstack_containerinfra_nodegroup_v1" "subject" {
    name       = "${name}"
    cluster_id = openstack_containerinfra_cluster_v1.cluster.id
    role       = "batch"
    ${group}
  }
  ${more}`;

const lookups = `
  data "openstack_containerinfra_cluster_v1" "found" {
    name       = openstack_containerinfra_cluster_v1.cluster.name
    depends_on = [openstack_containerinfra_nodegroup_v1.subject]
  }
  data "openstack_containerinfra_nodegroup_v1" "group" {
    cluster_id = openstack_containerinfra_cluster_v1.cluster.id
    name       = openstack_containerinfra_nodegroup_v1.subject.name
  }`;

scenario("a cluster and a node group", {
  needs: ["real", "container-infra"],
  steps: [
    {
      hcl: ({ name }) => cluster(name, { own: "node_count = 2", group: "max_node_count = 2", more: lookups }),
      async check({ fetch, state }) {
        expect(await fetch("cluster")).toMatchObject({ node_count: 3, labels: { inherited: "1", own: "2" } });
        expect([state("cluster").node_count, state("data.found").node_count]).toEqual([2, 3]);
        expect(state("data.group")).toMatchObject({ role: "batch", flavor: "m1.tiny", max_node_count: 2 });
        const { client_certificate, client_key, cluster_ca_certificate, raw_config, host } =
          state("cluster").kubeconfig;
        const certificate = new X509Certificate(client_certificate);
        expect(certificate.subject).toContain("O=system:masters");
        expect(certificate.checkPrivateKey(createPrivateKey(client_key))).toBe(true);
        expect(certificate.verify(new X509Certificate(cluster_ca_certificate).publicKey)).toBe(true);
        expect(parse(raw_config).clusters[0].cluster.server).toBe(host);
      },
    },
    {
      hcl: ({ name }) =>
        cluster(name, { first: "docker_volume_size = 9", own: "node_count = 2", group: "max_node_count = 2" }),
      refused: /docker_volume_size cannot change now.*used by cluster/s,
    },
    {
      hcl: ({ name }) =>
        cluster(name, {
          from: "second",
          own: "node_count = 0\nskip_kubeconfig = true",
          group: "node_count = 4\nmin_node_count = 3",
        }),
      updates: ["cluster", "subject"],
      async check({ fetch, id, state }) {
        expect(await fetch("cluster")).toMatchObject({ cluster_template_id: id("second"), node_count: 4 });
        const group = await fetch("subject");
        expect(group).toMatchObject({
          min_node_count: 3,
          max_node_count: null,
          status: expect.stringMatching(/_COMPLETE$/),
        });
        expect(group.node_addresses).toHaveLength(4);
        expect(state("cluster").kubeconfig).toEqual({});
      },
    },
  ],
});
