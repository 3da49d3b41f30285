import { Hono } from "hono";
import { type RouteTable, router } from "../core/router.ts";
import { type Env, type Region, requireCaller, type Service } from "../core/service.ts";
import { newImage, patched } from "./attributes.ts";
import { startImport, upload } from "./data.ts";
import { glanceErrorBody, refusal } from "./errors.ts";
import { listImages } from "./listing.ts";
import { seedImages } from "./seed.ts";
import type { Call, GlanceState, Image } from "./state.ts";

export { GlanceState } from "./state.ts";

function requireType(given: string | undefined, type: string): void {
  if (given?.split(";")[0] !== type) throw refusal(415, `Unrecognized Content-Type: ${given}`);
}

/** A handler that changes one of the caller's images and answers with no body. */
function change(work: (image: Image, call: Call) => void, status = 204): (call: Call) => number {
  return (call) => {
    work(call.db.owned(call.id, call.caller), call);
    return status;
  };
}

function setStatus(action: string, next: string): (call: Call) => number {
  return change(({ id, status }, { db }) => {
    if (!/^(de)?activ/.test(status)) throw refusal(403, `Not allowed to ${action} image in status '${status}'`);
    db.change(id, { status: next });
  });
}

const IMPORT_METHODS = {
  description: "Import methods available.",
  type: "array",
  value: ["glance-direct", "web-download"],
};

const routes: RouteTable<Call> = {
  "GET /info/import": () => ({ "import-methods": IMPORT_METHODS }),
  "GET /images": listImages,
  "GET /images/:id": ({ db, id, caller }) => db.require(id, caller),
  "GET /images/:id/tasks": ({ db, id, caller }) => ({ tasks: [db.tasks.get(db.require(id, caller).id) ?? []].flat() }),
  "POST /images"({ db, body, caller }) {
    const image = newImage(body, caller);
    if (db.images.get(image.id) || db.deletedIds.has(image.id)) {
      throw refusal(409, `Image with identifier ${image.id} already exists!`);
    }
    return [201, db.images.insert(image)];
  },
  "PATCH /images/:id"({ db, id, body, caller, header }) {
    requireType(header("content-type"), "application/openstack-images-v2.1-json-patch");
    return db.images.insert(patched(db.owned(id, caller), body, caller));
  },
  "DELETE /images/:id": change(({ id, protected: kept }, { db }) => {
    if (kept) throw refusal(403, `Image ${id} is protected and cannot be deleted.`);
    db.images.delete(id);
    db.tasks.delete(id);
    db.deletedIds.set(id, true);
  }),
  "PUT /images/:id/tags/:item": change(({ id, tags }, { db, item }) =>
    db.change(id, { tags: [...new Set(tags).add(item)] }),
  ),
  "DELETE /images/:id/tags/:item": change(({ id, tags }, { db, item }) => {
    if (!tags.includes(item)) throw refusal(404, `Tag ${item} not found.`);
    db.change(id, { tags: tags.filter((tag) => tag !== item) });
  }),
  "POST /images/:id/actions/deactivate": setStatus("deactivate", "deactivated"),
  "POST /images/:id/actions/reactivate": setStatus("reactivate", "active"),
  "POST /images/:id/import": change((image, { db, body }) => startImport(db, image, body), 202),
};

export function glance(region: Region, db: GlanceState): Service {
  seedImages(db, region.seed.images);
  const prefix = `/image/${region.name}`;
  const links = [{ rel: "self", href: `${region.origin}${prefix}/v2/` }];
  const app = new Hono<Env>()
    .get("/", (c) => c.json({ versions: [{ id: "v2.17", status: "CURRENT", links }] }, 300))
    .route("/v2", router(region, { db }, [routes]))
    // An upload streams its body, so it cannot run as one transaction.
    .put("/v2/images/:id/file", async (c) => {
      const image = db.store.transaction(() => db.owned(c.req.param("id"), requireCaller(c)));
      requireType(c.req.header("content-type"), "application/octet-stream");
      await upload(db, image, c.env.incoming);
      return c.body(null, 204);
    });
  return { type: "image", name: "glance", region: region.name, prefix, app, errorBody: glanceErrorBody };
}
