import { metadataSetBack, type SwitchEffect } from "../doctor-facts.ts";

export const setBack: readonly SwitchEffect[] = [metadataSetBack("openstack_keymanager_secret_v1")];
