import * as v from "valibot";
import { parseJson } from "../json.ts";
import { SERVICES, type Service } from "../services.ts";

interface Said {
  type?: string | undefined;
  detail: string;
}

/** What an error reply says, and whether the service itself said it. */
export interface Fault extends Said {
  fromService: boolean;
  /** The body has this service's own form, which a gateway's does not. */
  inOwnForm: boolean;
}

const code = v.union([v.number(), v.string()]);
const coded = v.object({ code, message: v.string() });
const optional = v.nullish(v.string());

function shape<T>(schema: v.GenericSchema<unknown, T>, read: (body: T) => Said | undefined) {
  return (body: unknown): Said | undefined => {
    const parsed = v.safeParse(schema, body);
    return parsed.success ? read(parsed.output) : undefined;
  };
}

const SHAPES = {
  keystone: shape(v.object({ error: coded }), ({ error }) => ({ detail: error.message })),
  receipt: shape(v.object({ required_auth_methods: v.array(v.array(v.string())) }), (body) => ({
    type: "AuthReceipt",
    detail: `This user must log in with ${body.required_auth_methods.map((rule) => rule.join(" and ")).join(", or ")}`,
  })),
  neutron: shape(
    v.object({ NeutronError: v.object({ type: optional, message: v.string(), detail: v.nullish(v.unknown()) }) }),
    (body) => {
      const { type, message, detail } = body.NeutronError;
      return { type: type ?? undefined, detail: typeof detail === "string" ? `${message} ${detail}` : message };
    },
  ),
  named: shape(v.record(v.string(), coded), (body) => {
    const [type, fault] = Object.entries(body)[0] ?? [];
    return fault && type !== "error" ? { type, detail: fault.message } : undefined;
  }),
  wsme: shape(v.object({ faultcode: v.string(), faultstring: v.string() }), (body) => ({ detail: body.faultstring })),
  heat: shape(v.object({ code, error: v.object({ type: optional, message: v.string() }) }), ({ error }) => ({
    type: error.type ?? undefined,
    detail: error.message,
  })),
  listed: shape(v.object({ errors: v.tuple([v.object({ status: code, detail: v.string() })]) }), ({ errors }) => ({
    detail: errors[0].detail,
  })),
  flat: shape(
    v.object({
      code,
      type: optional,
      title: optional,
      message: optional,
      description: optional,
      errors: v.optional(v.unknown()),
    }),
    ({ type, title, message, description, errors }) => {
      const name = type ?? title;
      // Glance puts HTML in its message, and Designate lists what failed validation in `errors`.
      const said = message?.replace(/<br ?\/?>/g, " ") ?? description ?? (errors ? JSON.stringify(errors) : name);
      return name && said ? { type: type ?? undefined, detail: said } : undefined;
    },
  ),
  page: (): undefined => undefined,
};

interface ErrorReply {
  method: string;
  status: number;
  text: string;
  /** It has a request id, or comes from a service whose replies never do. */
  isMarked: boolean;
}

/** `scrub` sees the text before it is reshaped or cut, so that no part of a secret survives either. */
export function readFault(service: Service, reply: ErrorReply, scrub: (text: string) => string): Fault {
  const body = parseJson(reply.text);
  const { faults, missingParent } = SERVICES[service];
  const own = SHAPES[faults](body);
  const said =
    own ??
    Object.values(SHAPES)
      .map((read) => read(body))
      .find(Boolean);
  // A HEAD reply has no body, and Swift and Glance may send pages: only the request id tells them from a proxy.
  const bodiless = reply.method === "HEAD" || faults === "page" || (service === "image" && body === undefined);
  // Shared middleware refuses in other shapes, but a 404 in another shape means that the route is wrong,
  // unless it has the service's words for a missing parent.
  const isRefusal = said && (reply.status !== 404 || missingParent?.test(said.detail));
  const fromService = Boolean(own || isRefusal || (bodiless && reply.isMarked));
  const text = scrub(said?.detail ?? reply.text);
  const detail = (said ? text : text.replace(/<[^<>]*>/g, " ")).replace(/\s+/g, " ").trim();
  const most = fromService ? 2000 : 300;
  return {
    type: said?.type,
    detail: detail.length > most ? `${detail.slice(0, most)}...` : detail,
    fromService,
    inOwnForm: Boolean(own),
  };
}
