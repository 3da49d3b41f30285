// One resource as upstream wrote it, with the cloud's replies to our refresh, so that we can read it without a cloud.
import { Account } from "../../src/cloud/account.ts";
import type { ApiReply, ApiRequest, Connection } from "../../src/cloud/connection.ts";
import { ApiError } from "../../src/cloud/errors.ts";
import { conform } from "../../src/lifecycle/conform.ts";
import { refresh } from "../../src/lifecycle/read.ts";
import type { Outcome, Stored } from "../../src/lifecycle/run.ts";
import { decodePrivate } from "../../src/provider/private-state.ts";
import type { ResourceDefinition } from "../../src/schema/definition.ts";
import { resources } from "../../src/services/index.ts";
import type { Json } from "../support/http.ts";

export interface Sample {
  type: string;
  /** The scenario, step and resource. */
  from: string;
  /** Whether upstream had just created it, so that its state owes nothing to an earlier one. */
  created: boolean;
  config: Json;
  state: Json;
  private: Json;
  login: { userId: string; projectId: string | undefined };
  /** Only where the refresh asks for its service's address. */
  endpoint?: string;
  /** By request. Headers are kept only for HEAD, whose reply has nothing else. */
  replies: Record<string, { status: number; body?: Json; headers?: ApiReply["headers"]; refusal?: Json }>;
}

export const definitionOf = ({ type }: Sample): ResourceDefinition => resources.get(type) as ResourceDefinition;

export function storedIn(sample: Sample): Stored {
  const privateState = decodePrivate(Buffer.from(JSON.stringify(sample.private)));
  return { state: conform(definitionOf(sample).fields, sample.state), privateState };
}

function keyOf({ service, method, path, query = {}, unversioned }: ApiRequest): string {
  const filters = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  return [method, service, unversioned ? "(root)" : "", path.join("/"), ...filters.sort()].filter(Boolean).join(" ");
}

function accountOf(sample: Sample, line: Pick<Connection, "request" | "endpoint">): Account {
  const connection = {
    region: sample.state.region || undefined,
    env: {},
    log: () => {},
    backoffMs: 1,
    hasWritten: true, // so that no read is answered from a list of other objects
    identity: async () => ({ ...sample.login, roles: [] }),
    offers: async () => true,
    ...line,
  };
  return new Account(connection as unknown as Connection);
}

/** Fills in the sample's replies by refreshing it through this connection. */
export function record(sample: Sample, connection: Connection): Promise<Outcome> {
  const endpoint: Connection["endpoint"] = async (service, region) => {
    sample.endpoint = await connection.endpoint(service, region);
    return sample.endpoint;
  };
  const request: Connection["request"] = async (request) => {
    try {
      const reply = await connection.request(request);
      const content = request.method === "HEAD" ? { headers: reply.headers } : { body: structuredClone(reply.body) };
      sample.replies[keyOf(request)] = { status: reply.status, ...content };
      return reply;
    } catch (error) {
      if (error instanceof ApiError) {
        const { status, type, detail, fromService } = error;
        sample.replies[keyOf(request)] = { status, refusal: { type, detail, fromService } };
      }
      throw error;
    }
  };
  return refresh(definitionOf(sample), accountOf(sample, { request, endpoint }), storedIn(sample));
}

/** A cloud that gives the sample's replies. Any other request fails. */
export function replaying(sample: Sample): Account {
  const request: Connection["request"] = async (request) => {
    const reply = sample.replies[keyOf(request)];
    if (!reply) throw new Error(`"${keyOf(request)}" was not recorded: run npm run compare with --record`);
    if (reply.refusal) throw new ApiError(reply.refusal.detail, { status: reply.status, ...reply.refusal });
    return {
      status: reply.status,
      body: structuredClone(reply.body),
      headers: reply.headers ?? {},
      requestId: undefined,
    };
  };
  return accountOf(sample, { request, endpoint: async () => sample.endpoint ?? "" });
}
