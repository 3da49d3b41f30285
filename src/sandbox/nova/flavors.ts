import { randomUUID } from "node:crypto";
import { restRoutes } from "../core/collection.ts";
import type { Json } from "../core/json.ts";
import type { Selection } from "../core/listing.ts";
import type { SeedFlavor } from "../core/seed.ts";
import { stableUuid } from "../core/stable-uuid.ts";
import {
  type Call,
  from,
  links,
  NOVA,
  type Routes,
  requireAdmin,
  requireVersion,
  select,
  unwrap,
  wholeNumber,
} from "./call.ts";
import * as check from "./checks.ts";
import { refusal } from "./errors.ts";
import type { Flavor, NovaState } from "./state.ts";

const DEFAULTS = { swap: 0, ephemeral: 0, rxtx_factor: 1, is_public: true, description: null, extra_specs: {} };

const description = check.since(55, check.nullable(check.anyText));
const creation = check.shape(
  { name: check.name, ram: check.integer(1), vcpus: check.integer(1), disk: check.integer(0) },
  {
    id: check.nullable((value, ...where) => check.matching(/^(?! )[\w. -]{1,255}(?<! )$/)(String(value), ...where)),
    swap: check.integer(0),
    rxtx_factor: (value, ...where) => Number(check.matching(/^(?=.*[1-9])\d+(\.\d+)?$/)(String(value), ...where)),
    "OS-FLV-EXT-DATA:ephemeral": check.integer(0),
    "os-flavor-access:is_public": check.bool,
    description,
  },
);

export function seedFlavors(db: NovaState, flavors: readonly SeedFlavor[]): void {
  for (const {
    name,
    id = stableUuid(`flavor ${name}`),
    ephemeral = 0,
    swap = 0,
    extra_specs = {},
    ...size
  } of flavors) {
    db.flavors.insert({ ...DEFAULTS, ...size, id, name, ephemeral, swap, extra_specs });
  }
}

export function findFlavor({ db, caller }: Call, id: string, status = 404): Flavor {
  const flavor = db.flavors.get(id);
  if (flavor && (flavor.is_public || caller.admin)) return flavor;
  throw refusal(status, `Flavor ${id} could not be found.`);
}

function brief(call: Call, { id, name, description }: Flavor): Json {
  return { id, name, links: links(call, `flavors/${id}`), ...from(call, 55, { description }) };
}

function view(call: Call, flavor: Flavor): Json {
  const { vcpus, ram, disk, swap, rxtx_factor, extra_specs } = flavor;
  return {
    ...brief(call, flavor),
    ...{ vcpus, ram, disk, rxtx_factor },
    swap: swap || (call.version >= 75 ? 0 : ""),
    "OS-FLV-EXT-DATA:ephemeral": flavor.ephemeral,
    "OS-FLV-DISABLED:disabled": false,
    "os-flavor-access:is_public": flavor.is_public,
    ...from(call, 61, { extra_specs }),
  };
}

function list(call: Call): Selection<Flavor> {
  const asked = (call.caller.admin && call.query.get("is_public")) || "true";
  const wanted = asked.toLowerCase() === "none" ? undefined : check.bool(asked, "is_public", call.version);
  const [ram, disk] = [wholeNumber(call, "minRam"), wholeNumber(call, "minDisk")];
  const rows = call.db.flavors.all().sort((a, b) => (a.id < b.id ? -1 : 1));
  return select(call, rows, [
    (row) => row.is_public === (wanted ?? row.is_public) && row.ram >= ram && row.disk >= disk,
  ]);
}

function specsHolding(call: Call): Flavor["extra_specs"] {
  const specs = findFlavor(call, call.id).extra_specs;
  if (Object.hasOwn(specs, call.item)) return specs;
  throw refusal(404, `Flavor ${call.id} has no extra specs with key ${call.item}.`);
}

function mergeSpecs(call: Call, given: Json): Json {
  requireAdmin(call, "os-flavor-extra-specs:create");
  const spelled = Object.entries(given).map(([key, value]) => [key, typeof value === "number" ? `${value}` : value]);
  const specs = check.metadata(Object.fromEntries(spelled), "extra_specs", call.version);
  call.db.flavors.update(call.id, { extra_specs: { ...findFlavor(call, call.id).extra_specs, ...specs } });
  return given;
}

const collection = restRoutes(NOVA, {
  path: "/flavors",
  singular: "flavor",
  detail: true,
  deleteStatus: 202,
  find(call, purpose) {
    if (purpose !== "show") requireAdmin(call, `os-flavor-manage:${purpose}`);
    return findFlavor(call, call.id);
  },
  view,
  present: (call, whole, operation, flavor) => (operation === "list" ? brief(call, flavor) : whole),
  list,
  create(call) {
    const {
      "OS-FLV-EXT-DATA:ephemeral": ephemeral = 0,
      "os-flavor-access:is_public": is_public = true,
      ...given
    } = unwrap(call, "flavor", creation);
    requireAdmin(call, "os-flavor-manage:create");
    const id = given.id ?? randomUUID();
    if (call.db.flavors.first("name", given.name.toLowerCase())) {
      throw refusal(409, `Flavor with name ${given.name} already exists.`);
    }
    if (call.db.flavors.get(id)) throw refusal(409, `Flavor with ID ${id} already exists.`);
    return call.db.flavors.insert({ ...DEFAULTS, ...given, id, ephemeral, is_public });
  },
  update: {
    parse(call) {
      requireVersion(call, 55);
      return unwrap(call, "flavor", check.shape({ description }, {}));
    },
    apply: ({ db }, { id }, changes) => db.flavors.update(id, changes),
  },
  remove: ({ db }, { id }) => db.flavors.delete(id),
});

export const flavors: Routes = {
  ...collection,
  "GET /flavors/:id/os-extra_specs": (call) => ({ extra_specs: findFlavor(call, call.id).extra_specs }),
  "POST /flavors/:id/os-extra_specs": (call) => ({
    extra_specs: mergeSpecs(call, unwrap(call, "extra_specs", check.object)),
  }),
  "GET /flavors/:id/os-extra_specs/:item": (call) => ({ [call.item]: specsHolding(call)[call.item] }),
  "PUT /flavors/:id/os-extra_specs/:item": (call) =>
    mergeSpecs(call, { [call.item]: unwrap(call, call.item, check.anything) }),
  "DELETE /flavors/:id/os-extra_specs/:item"(call) {
    requireAdmin(call, "os-flavor-extra-specs:delete");
    const { [call.item]: _, ...extra_specs } = specsHolding(call);
    call.db.flavors.update(call.id, { extra_specs });
    return 200;
  },
};
