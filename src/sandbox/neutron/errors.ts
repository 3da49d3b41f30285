import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";

export function neutronErrorBody({ type, message }: ApiError): Json {
  return { NeutronError: { type, message, detail: "" } };
}

/** The request does not fit the attribute table. */
export function malformed(message: string): ApiError {
  return new ApiError(400, "HTTPBadRequest", message);
}

export function badRequest(resource: string, message: string): ApiError {
  return new ApiError(400, "BadRequest", `Bad ${resource} request: ${message}.`);
}

export function invalidInput(message: string): ApiError {
  return new ApiError(400, "InvalidInput", `Invalid input for operation: ${message}.`);
}

export function refused(type: string, message: string): ApiError {
  return new ApiError(400, type, message);
}

export function conflict(type: string, message: string): ApiError {
  return new ApiError(409, type, message);
}

export function notFound(type: string, message: string): ApiError {
  return new ApiError(404, type, message);
}

/** For input that crashes the real service. */
export function internalError(): ApiError {
  return new ApiError(
    500,
    "HTTPInternalServerError",
    "Request Failed: internal server error while processing your request.",
  );
}

export function disallowed(action: string, attribute?: string): ApiError {
  const rule = attribute ? `(rule:${action} and rule:${action}:${attribute})` : `rule:${action}`;
  return new ApiError(403, "PolicyNotAuthorized", `${rule} is disallowed by policy`);
}
