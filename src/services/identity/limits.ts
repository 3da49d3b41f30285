import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, ConflictError } from "../../cloud/errors.ts";
import { type Body, type Collection, parseReply, type Row } from "../../cloud/rest/collection.ts";
import { anyObject } from "../../cloud/rest/shapes.ts";
import { plainBody } from "../../kit/plain.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { int, ref, string } from "../../schema/field.ts";
import type { ListOp } from "../../schema/listing.ts";
import { limits, projects, registeredLimits, services } from "./api.ts";
import { description } from "./fields.ts";

/** Keystone makes limits only in batches. A limit holds in the region that the resource is in. */
async function createLimit(cloud: Cloud, collection: Collection, body: Body): Promise<string> {
  const { listEnvelope, name } = collection;
  const send = async (sent: Body): Promise<Body> => {
    const reply = await cloud.call(collection, [], { method: "POST", body: { [listEnvelope]: [sent] } });
    const batch = parseReply(anyObject, reply.body, `a ${name}`)[listEnvelope];
    return parseReply(v.tuple([anyObject]), batch, `a ${name}`)[0];
  };
  return (await cloud.createBy({ collection, body: { ...body, region_id: cloud.region }, send })).id;
}

/** Keystone lists the limits of all regions. One without a region holds in each. */
async function limitsOfRegion(op: ListOp, collection: Collection): Promise<Row[]> {
  const { region } = op.cloud;
  return (await listedOnce(op, collection)).filter(({ region_id }) => !region || !region_id || region_id === region);
}

const serviceId = ref(services, "The service that enforces it.").required();
const resourceName = string("What it limits, as the service calls it.").required();

const registeredFields = {
  service_id: serviceId,
  resource_name: resourceName,
  default_limit: int("The most that a project may use, or -1 for no limit.").required(),
  description,
};

export const registeredLimit = restResource("openstack_identity_registered_limit_v3", registeredLimits, {
  doc: "The default of a unified limit. Keystone refuses to change it while a project's limit overrides it.",
  fields: registeredFields,
})
  .override(() => ({
    create: ({ cloud, want }) => createLimit(cloud, registeredLimits, plainBody(registeredFields, want)),
  }))
  .findBy([["service_id", "resource_name"]], { rows: (op) => limitsOfRegion(op, registeredLimits) });

const limitFields = {
  project_id: ref(projects, "The project that it limits. Give this or `domain_id`.").auto().forceNew(),
  domain_id: string("The domain that it limits.").auto().forceNew(),
  service_id: serviceId.forceNew(),
  resource_name: resourceName.forceNew(),
  resource_limit: int("The most that may be used, or -1 for no limit.").required().replacesOnRequest(),
  description: description.replacesOnRequest(),
};

function explainConflict(error: unknown): never {
  if (!(error instanceof ApiError && error.status === 409)) throw error;
  throw new ConflictError(
    `${error.message}\nThe limit exists, perhaps from a request whose reply was lost. Keystone lists it only to a login in its own project or with system scope: find its id that way, and import it.`,
  );
}

export const limit = restResource("openstack_identity_limit_v3", limits, {
  doc: "Overrides a registered limit for one project or domain. Lowering it to 0, or removing its description, needs a new limit, and is refused until you taint this one.",
  fields: limitFields,
})
  .override((base) => ({
    plan(draft) {
      // Keystone takes a domain's id as a project's too, and shows it as `domain_id`.
      const { config, prior } = draft;
      if (prior?.domain_id && config.project_id === prior.domain_id) draft.keep("project_id");
      // Keystone accepts an update to 0 or to no description, and ignores it.
      for (const name of ["resource_limit", "description"] as const) {
        if (prior && draft.changed(name) && !draft.planned(name)) draft.replace(name);
      }
    },
    create: ({ cloud, want }) => createLimit(cloud, limits, plainBody(limitFields, want)).catch(explainConflict),
    async read(op) {
      const seen = await base.read(op);
      return seen?.domain_id && seen.domain_id === op.known.project_id ? { ...seen, project_id: seen.domain_id } : seen;
    },
  }))
  .findBy(
    [
      ["project_id", "service_id", "resource_name"],
      ["domain_id", "service_id", "resource_name"],
    ],
    {
      // A login in a project is shown only that project's limits, even an administrator's.
      rows: (op) => limitsOfRegion(op, limits),
    },
  );
