import { scenario } from "../../support/scenario.ts";

// Upstream cannot upload a file again from the same path.
const configuration = (name, n) => `
  resource "openstack_objectstorage_container_v1" "files" { name = "${name}" }
  resource "openstack_objectstorage_object_v1" "note" {
    container_name = openstack_objectstorage_container_v1.files.name
    name           = "notes/today.txt"
    content        = "step ${n}"
    metadata       = { step = "${n}" }
  }`;

scenario("a plain object", {
  needs: ["real", "object-store"],
  steps: [1, 2].map((n) => ({ hcl: ({ name }) => configuration(name, n) })),
});
