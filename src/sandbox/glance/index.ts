import { type Context, Hono } from "hono";
import { type Caller, type Env, queryOf, type Region, requireCaller, type Service } from "../core/service.ts";
import { newImage, patched } from "./attributes.ts";
import { startImport, upload } from "./data.ts";
import { glanceErrorBody, refusal } from "./errors.ts";
import { listImages } from "./listing.ts";
import type { GlanceState, Image } from "./state.ts";

export { GlanceState } from "./state.ts";

function requireType(c: Context<Env>, type: string): void {
  const given = c.req.header("content-type");
  if (given?.split(";")[0] !== type) throw refusal(415, `Unrecognized Content-Type: ${given}`);
}

export function glance(region: Region, db: GlanceState): Service {
  const prefix = `/image/${region.name}`;
  const app = new Hono<Env>();
  const idIn = (c: Context<Env>): string => c.req.param("id") ?? "";
  const serve = (method: string, path: string, answer: (c: Context<Env>, caller: Caller) => Response): void =>
    void app.on(method, `/v2${path}`, (c) => db.store.transaction(() => answer(c, requireCaller(c))));
  /** A change to one image, whose answer has no body. */
  const act = (method: string, path: string, work: (image: Image, c: Context<Env>) => void, status = 204): void =>
    serve(method, `/images/:id${path}`, (c, caller) => {
      work(db.owned(idIn(c), caller), c);
      return new Response(null, { status });
    });

  const links = [{ rel: "self", href: `${region.origin}${prefix}/v2/` }];
  app.get("/", (c) => c.json({ versions: [{ id: "v2.17", status: "CURRENT", links }] }, 300));
  serve("GET", "/info/import", (c) => {
    const value = ["glance-direct", "web-download"];
    return c.json({ "import-methods": { description: "Import methods available.", type: "array", value } });
  });
  serve("GET", "/images", (c, caller) => c.json(listImages(db, queryOf(c), caller, region.pageSize)));
  serve("GET", "/images/:id", (c, caller) => Response.json(db.require(idIn(c), caller)));
  serve("GET", "/images/:id/tasks", (c, caller) =>
    Response.json({ tasks: [db.tasks.get(db.require(idIn(c), caller).id) ?? []].flat() }),
  );
  serve("POST", "/images", (c, caller) => {
    const image = newImage(c.get("body"), caller);
    if (db.images.get(image.id) || db.deletedIds.has(image.id)) {
      throw refusal(409, `Image with identifier ${image.id} already exists!`);
    }
    return Response.json(db.images.insert(image), { status: 201 });
  });
  serve("PATCH", "/images/:id", (c, caller) => {
    requireType(c, "application/openstack-images-v2.1-json-patch");
    return Response.json(db.images.insert(patched(db.owned(idIn(c), caller), c.get("body"), caller)));
  });
  act("DELETE", "", ({ id, protected: kept }) => {
    if (kept) throw refusal(403, `Image ${id} is protected and cannot be deleted.`);
    db.images.delete(id);
    db.tasks.delete(id);
    db.deletedIds.set(id, true);
  });
  act("PUT", "/tags/:tag", ({ id, tags }, c) =>
    db.change(id, { tags: [...new Set(tags).add(`${c.req.param("tag")}`)] }),
  );
  act("DELETE", "/tags/:tag", ({ id, tags }, c) => {
    const tag = `${c.req.param("tag")}`;
    if (!tags.includes(tag)) throw refusal(404, `Tag ${tag} not found.`);
    db.change(id, { tags: tags.filter((each) => each !== tag) });
  });
  for (const [action, next] of Object.entries({ deactivate: "deactivated", reactivate: "active" })) {
    act("POST", `/actions/${action}`, ({ id, status }) => {
      if (!/^(de)?activ/.test(status)) throw refusal(403, `Not allowed to ${action} image in status '${status}'`);
      db.change(id, { status: next });
    });
  }
  act("POST", "/import", (image, c) => startImport(db, image, c.get("body")), 202);
  app.put("/v2/images/:id/file", async (c) => {
    const image = db.store.transaction(() => db.owned(idIn(c), requireCaller(c)));
    requireType(c, "application/octet-stream");
    await upload(db, image, c.env.incoming);
    return c.body(null, 204);
  });
  return { type: "image", name: "glance", region: region.name, prefix, app, errorBody: glanceErrorBody };
}
