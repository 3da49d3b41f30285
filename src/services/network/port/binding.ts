import { part } from "../../../kit/part.ts";
import { asText } from "../../../kit/plain.ts";
import { jsonObject, lowerCase, sortedJson } from "../../../kit/text-fields.ts";
import { block, string } from "../../../schema/field.ts";
import { sameMeaning } from "../../../schema/meaning.ts";
import { isBlank, mapValues, NOT_READ } from "../../../schema/values.ts";
import { ports } from "../api.ts";

const VNIC_TYPES = [
  "normal",
  "direct",
  "direct-physical",
  "macvtap",
  "baremetal",
  "virtio-forwarder",
  "remote-managed",
  "smart-nic",
  "vdpa",
] as const;

// Nova writes the profile of an SR-IOV port, so omitting it must not clear it.
const profile = jsonObject("Settings for the network back end, as a JSON object. `{}` clears them.").whenEmpty({
  omitted: "keeps",
});

export const binding = part(ports, {
  fields: {
    binding: block("How it is bound to a host.", {
      host_id: string("The host. Only an administrator sets or sees it.").auto(),
      profile,
      vnic_type: string("The kind of NIC.")
        .canonical(lowerCase)
        .oneOfAnyCase(...VNIC_TYPES)
        .default("normal"),
      vif_type: string("The kind of interface that the back end chose.").computed(),
      vif_details: string("What the back end says about the interface.").map().computed(),
    })
      .list()
      .items({ max: 1 })
      .auto(),
  },
  createBody: ({
    want: {
      binding: [wish],
    },
  }) =>
    wish && {
      "binding:host_id": wish.host_id,
      "binding:profile": wish.profile && JSON.parse(wish.profile),
      "binding:vnic_type": wish.vnic_type.toLowerCase(),
    },
  // Only what changes is sent: the host and the profile need more rights than the NIC's kind.
  updateBody: (
    {
      want: {
        binding: [wish],
      },
      prior: {
        binding: [had],
      },
    },
    port,
  ) =>
    wish && {
      "binding:host_id": wish.host_id === had?.host_id ? undefined : wish.host_id,
      "binding:profile":
        wish.profile && !sameMeaning(profile.spec, wish.profile, had?.profile) ? JSON.parse(wish.profile) : undefined,
      "binding:vnic_type":
        wish.vnic_type.toLowerCase() === port["binding:vnic_type"] ? undefined : wish.vnic_type.toLowerCase(),
    },
  read(port, { known }) {
    const hidden = known.binding.length > 0 ? NOT_READ : undefined;
    const { "binding:profile": settings } = port;
    const leftOut = isBlank(settings) && known.binding.some((each) => !each.profile);
    return {
      binding: [
        {
          host_id: port["binding:host_id"] ?? hidden,
          profile: settings && !leftOut ? sortedJson(settings) : hidden,
          vnic_type: port["binding:vnic_type"] ?? NOT_READ,
          vif_type: port["binding:vif_type"],
          vif_details: mapValues(port["binding:vif_details"] ?? {}, asText),
        },
      ],
    };
  },
});
