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
