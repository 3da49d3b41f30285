import { without } from "../../../kit/members.ts";
import { part } from "../../../kit/part.ts";
import { block, int, string } from "../../../schema/field.ts";
import type { Seen, State } from "../../../schema/inferred.ts";
import { type Port, ports } from "../api.ts";

const option = {
  name: string("The option's name.").required(),
  value: string("Its value.").required(),
  ip_version: int("The IP version that it is for.").oneOf(4, 6).default(4),
};
type Option = State<typeof option>;
type ApiOption = Port["extra_dhcp_opts"][number];

export const dhcpOption = block("A DHCP option to give it.", option);

const toApi = ({ name, value, ip_version }: Option): ApiOption => ({ opt_name: name, opt_value: value, ip_version });
const key = ({ name, ip_version }: Option): string => `${ip_version} ${name}`;

export function dhcpOptionsOf(port: Port): Seen<typeof option>[] {
  return port.extra_dhcp_opts.map(({ opt_name, opt_value, ip_version }) => ({
    name: opt_name,
    value: opt_value,
    ip_version,
  }));
}

export const dhcpOptions = part(ports, {
  fields: { extra_dhcp_option: dhcpOption.set() },
  createBody: ({ want: { extra_dhcp_option: options } }) =>
    options.length > 0 ? { extra_dhcp_opts: options.map(toApi) } : undefined,
  updateBody({ want, prior }) {
    // Neutron merges options, and removes one that is given a null value.
    const removed = without(prior.extra_dhcp_option, want.extra_dhcp_option, key).map((each) => ({
      ...toApi(each),
      opt_value: null,
    }));
    return { extra_dhcp_opts: [...want.extra_dhcp_option.map(toApi), ...removed] };
  },
  read: (port) => ({ extra_dhcp_option: dhcpOptionsOf(port) }),
});
