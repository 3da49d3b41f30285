import * as v from "valibot";
import { ApiError } from "../../../cloud/errors.ts";
import type { Body } from "../../../cloud/rest/collection.ts";
import { ipAddress } from "../../../kit/addresses.ts";
import { part } from "../../../kit/part.ts";
import { block, bool, ref } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import type { FinishOp } from "../../../schema/operations.ts";
import { privateEntry } from "../../../schema/private-state.ts";
import { isBlank, NOT_READ } from "../../../schema/values.ts";
import { extension, type Gateway, networks, qosPolicies, routers, subnets } from "../api.ts";
import { onFirstFreeSubnet } from "../common.ts";

const fields = {
  external_network_id: ref(
    networks,
    'The network of its gateway. Changing it to `""` removes the gateway; omitting it keeps the gateway.',
  )
    .auto()
    .whenEmpty({ zero: "clears" }),
  external_gateway: ref(networks, "The former name of `external_network_id`.")
    .auto()
    .follows("external_network_id")
    .deprecated("use external_network_id")
    .conflicts("external_network_id"),
  enable_snat: bool("Whether it translates outgoing source addresses. It needs a gateway.")
    .auto()
    .follows("external_network_id"),
  external_qos_policy_id: ref(qosPolicies, "The QoS policy of its gateway.")
    .needs(extension("qos-gateway-ip"))
    .auto()
    .follows("external_network_id"),
  external_fixed_ip: block("An address of its gateway, which it must have.", {
    subnet_id: ref(subnets, "The subnet to take it from.").auto(),
    ip_address: ipAddress("The address.").auto(),
  })
    .list()
    .unordered()
    .auto()
    .follows("external_network_id"),
  external_subnet_ids: ref(subnets, "Subnets to try in turn for the gateway's address, when the gateway is set.")
    .list()
    .conflicts("external_fixed_ip"),
  vendor_options: block("Workarounds for some clouds.", {
    set_router_gateway_after_create: bool("Sets the gateway in a second request.").default(false),
  })
    .set()
    .items({ max: 1 }),
};
type Want = State<typeof fields>;

/** Whether `""` would be an edit. Upstream ignores `""`, so its configurations have it beside gateways set outside. */
const emptyIsEdit = privateEntry("empty gateway is an edit", v.boolean());

const needsGateway =
  (name: keyof Want) =>
  (want: Want): string | false =>
    !isBlank(want[name]) &&
    !want.external_network_id &&
    !want.external_gateway &&
    "needs a gateway: set external_network_id";

export const setsGatewayLater = (want: Want): boolean =>
  want.vendor_options.some((each) => each.set_router_gateway_after_create);

/** The wanted gateway, with its address taken from one of `external_subnet_ids`. */
export function onSubnet<W extends Want>(want: W, subnetId: string | undefined): W {
  return subnetId ? { ...want, external_fixed_ip: [{ subnet_id: subnetId, ip_address: undefined }] } : want;
}

/**
 * Neutron takes the gateway whole and resets SNAT if it is not named, yet only an administrator may name SNAT or the
 * addresses. So the addresses are sent only when they must change, and SNAT that stays on only if `namesSnat`.
 */
function gatewayBody(want: Want, current: Gateway | null | undefined, newAddresses: boolean, namesSnat = false): Body {
  const networkId = want.external_network_id ?? current?.network_id;
  if (!networkId) return { external_gateway_info: {} };
  const snat = want.enable_snat ?? current?.enable_snat ?? undefined;
  const addresses = want.external_fixed_ip.filter((ip) => ip.subnet_id || ip.ip_address);
  return {
    external_gateway_info: {
      network_id: networkId,
      enable_snat: snat && current?.enable_snat && !namesSnat ? undefined : snat,
      qos_policy_id: want.external_qos_policy_id ?? current?.qos_policy_id ?? undefined,
      external_fixed_ips: newAddresses && addresses.length > 0 ? addresses : undefined,
    },
  };
}

function setGateway(
  { cloud, id, want }: FinishOp<typeof fields>,
  newNetwork: boolean,
  newAddresses: boolean,
): Promise<void> {
  const write = (subnetId: string | undefined, namesSnat: boolean): Promise<void> =>
    cloud.modify(routers, id, (row) =>
      gatewayBody(onSubnet(want, subnetId), row.external_gateway_info, newNetwork || newAddresses, namesSnat),
    );
  // The operator's default for SNAT may be off, so it is left out only for a login that may not name it.
  return onFirstFreeSubnet(newNetwork ? want.external_subnet_ids : [], (subnetId) =>
    write(subnetId, true).catch((error: unknown) => {
      if (!(error instanceof ApiError && error.status === 403)) throw error;
      return write(subnetId, false);
    }),
  );
}

export const gateway = part(routers, {
  fields,
  rules: {
    enable_snat: needsGateway("enable_snat"),
    external_fixed_ip: needsGateway("external_fixed_ip"),
    external_qos_policy_id: needsGateway("external_qos_policy_id"),
    external_subnet_ids: needsGateway("external_subnet_ids"),
  },
  plan(draft) {
    const { external_gateway } = draft.config;
    if (external_gateway) draft.set("external_network_id", external_gateway);
    const gatewayId = draft.prior?.external_network_id;
    if (gatewayId && draft.planned("external_network_id") === "" && emptyIsEdit.get(draft.privateState) === false) {
      draft.keep("external_network_id");
      const advice = "To remove it, run `openstack router unset --external-gateway`. To keep it, set its network's id";
      draft.warn(
        "external_network_id",
        `is "", but the gateway on ${gatewayId} was not set by Stackwright, so it stays. ${advice}`,
      );
    }
    // State from upstream lacks the former name, which by itself is no change.
    if (draft.prior && !draft.changed("external_network_id")) draft.keep("external_gateway");
  },
  createBody: ({ want }) =>
    want.external_network_id && !setsGatewayLater(want) ? gatewayBody(want, undefined, true) : undefined,
  async afterCreate(op) {
    emptyIsEdit.set(op.privateState, op.want.external_network_id !== "");
    if (op.want.external_network_id && setsGatewayLater(op.want)) await setGateway(op, true, true);
  },
  async update(op) {
    if (op.changed("external_network_id", "enable_snat", "external_qos_policy_id", "external_fixed_ip")) {
      await setGateway(op, op.changed("external_network_id"), op.changed("external_fixed_ip"));
    }
    if (op.changed("external_network_id")) emptyIsEdit.set(op.privateState, op.want.external_network_id !== "");
  },
  read({ external_gateway_info: info }, { known, privateState, importing }) {
    // Upstream's state never has the former name.
    emptyIsEdit.set(privateState, emptyIsEdit.get(privateState) ?? (importing || Boolean(known.external_gateway)));
    return {
      external_network_id: info?.network_id,
      external_gateway: info?.network_id,
      enable_snat: info && info.enable_snat === undefined ? NOT_READ : info?.enable_snat,
      external_qos_policy_id: info?.qos_policy_id,
      external_fixed_ip: info?.external_fixed_ips,
      external_subnet_ids: NOT_READ,
      vendor_options: NOT_READ,
    };
  },
});
