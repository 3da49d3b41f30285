import { block, bool, string } from "../../../schema/field.ts";

/** The arguments that need no code of their own, and those that several parts look at. */
export const serverFields = {
  name: string("Display name.").required(),
  key_pair: string("Name of the key pair whose public key the server gets.").api("key_name").forceNew(),
  stop_before_destroy: bool("Shut the guest down before deleting the server.").providerOnly().default(false),
  force_delete: bool("Delete it at once, on clouds that keep deleted servers for a while.")
    .providerOnly()
    .default(false),
  vendor_options: block("Settings for clouds that behave unusually.", {
    ignore_resize_confirmation: bool("Leave it to the cloud to confirm a resize.").default(false),
    detach_ports_before_destroy: bool("Detach the ports before deleting the server.").default(false),
  })
    .set()
    .items({ max: 1 })
    .providerOnly(),
};
