import { STATUS_CODES } from "node:http";
import { unescape as percentDecode } from "node:querystring";
import { Hono } from "hono";
import { ApiError } from "../core/errors.ts";
import { type ByteCall, byteRouter } from "../core/router.ts";
import { type Env, PROJECT_IN_URL, type Region, type Service } from "../core/service.ts";
import { authorize } from "./access.ts";
import { getAccount, postAccount } from "./accounts.ts";
import { deleteContainer, getContainer, postContainer, putContainer } from "./containers.ts";
import { DIGESTS, LIMITS, MAX_SEGMENTS, POLICY } from "./limits.ts";
import { deleteObject, getObject, postObject, putObject } from "./objects.ts";
import { type Call, SwiftState } from "./state.ts";

type Handler = (call: Call) => Response;

const INFO = {
  swift: { version: "2.35.1", policies: [{ name: POLICY, aliases: POLICY, default: true }], ...LIMITS },
  slo: { max_manifest_segments: MAX_SEGMENTS, min_segment_size: 1 },
  tempurl: { methods: ["GET", "HEAD", "PUT", "POST", "DELETE"], allowed_digests: DIGESTS },
  versioned_writes: { allowed_flags: ["x-versions-location", "x-history-location"] },
  object_versioning: {},
};

function notAllowed(): never {
  throw new ApiError(405, "MethodNotAllowed", "The method is not allowed for this resource.");
}

/** Swift decodes a path before it splits it, and an object's name may hold slashes. So the routes cannot do it. */
function byLevel(
  prefix: string,
  ofAccount: Handler,
  ofContainer: Handler,
  ofObject: Handler,
): (request: ByteCall & { db: SwiftState }) => Response {
  return (request) => {
    const path = percentDecode(request.url.pathname.slice(`${prefix}/v1/`.length));
    const [account = "", container = "", ...rest] = path.split("/");
    const call = { ...request, account, container, object: rest.join("/") };
    authorize(call);
    const response = (call.object ? ofObject : container ? ofContainer : ofAccount)(call);
    for (const name of ["x-trans-id", "x-openstack-request-id"]) response.headers.set(name, request.requestId);
    return response;
  };
}

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

export function swift(region: Region): Service {
  const prefix = `/object-store/${region.name}`;
  const routes = {
    "GET /v1/*": byLevel(prefix, getAccount, getContainer, getObject),
    "PUT /v1/*": byLevel(prefix, notAllowed, putContainer, putObject),
    "POST /v1/*": byLevel(prefix, postAccount, postContainer, postObject),
    "DELETE /v1/*": byLevel(prefix, notAllowed, deleteContainer, deleteObject),
  };
  const app = new Hono<Env>()
    .get("/info", (c) => c.json(INFO))
    .route("/", byteRouter(region, { db: new SwiftState(region.store) }, [routes], LIMITS.max_file_size));
  return {
    type: "object-store",
    name: "swift",
    region: region.name,
    prefix,
    catalogPath: `/v1/AUTH_${PROJECT_IN_URL}`,
    hasRawBodies: true,
    app,
    errorBody: ({ status, message }) => `<html><h1>${STATUS_CODES[status]}</h1><p>${escaped(message)}</p></html>`,
  };
}
