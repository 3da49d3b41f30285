import { metadataSetBack, type SwitchEffect } from "../doctor-facts.ts";

export const setBack: readonly SwitchEffect[] = [
  metadataSetBack("openstack_objectstorage_container_v1"),
  metadataSetBack("openstack_objectstorage_object_v1"),
  {
    type: "openstack_objectstorage_container_v1",
    arguments: ["container_read", "container_write", "container_sync_to", "versioning_legacy"],
    text: "A container's access lists, sync target and legacy versioning are put back if they were changed by hand.",
  },
];

export const afterEdit: readonly SwitchEffect[] = [
  {
    type: "openstack_objectstorage_container_v1",
    arguments: ["force_destroy"],
    when: (stated) => String(stated.get("force_destroy")) !== "false",
    text: "An edit to a container's name replaces it, and with force_destroy that deletes its objects.",
  },
];
