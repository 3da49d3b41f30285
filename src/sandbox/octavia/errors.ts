import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";

const ROUTER = "RouterFault";

export function octaviaErrorBody({ status, type, message }: ApiError): Json {
  if (type === ROUTER) return { code: status, title: "Bad Request", description: message };
  return { faultcode: status < 500 ? "Client" : "Server", faultstring: message, debuginfo: null };
}

export function fault(status: number, message: string): ApiError {
  return new ApiError(status, "Fault", message);
}

/** Octavia's router looks up the parent in a path, and has an error body of its own. */
export function missingParent(label: string, id: string): ApiError {
  return new ApiError(404, ROUTER, `${label} ${id} not found.`);
}

export function invalid(detail: string): ApiError {
  return fault(400, `Validation failure: ${detail}`);
}

export function invalidOption(value: unknown, option: string): ApiError {
  return fault(400, `${value} is not a valid option for ${option}`);
}

export function forbidden(): ApiError {
  return fault(403, "Policy does not allow this request to be performed.");
}
