import type { MicroversionNeed, SwitchEffect } from "../doctor-facts.ts";

export const microversions: readonly MicroversionNeed[] = [
  { version: "3.42", what: "growing an attached volume" },
  { version: "3.43", what: "backups", types: /_blockstorage_(volume_)?backup_/ },
  { version: "3.47", what: "a volume's backup_id" },
  { version: "3.51", what: "a backup's availability_zone" },
];

export const setBack: readonly SwitchEffect[] = [
  {
    type: "openstack_blockstorage_volume_attach_v3",
    arguments: ["volume_id"],
    text: "A volume that was detached from its host by hand is attached again.",
  },
];
