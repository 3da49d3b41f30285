import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";

export const badRequest = (message: string): ApiError => new ApiError(400, "badRequest", message);
export const invalidInput = (reason: string): ApiError => badRequest(`Invalid input received: ${reason}`);
export const invalidVolume = (reason: string): ApiError => badRequest(`Invalid volume: ${reason}`);

export function notFound(kind: string, id: string): ApiError {
  return new ApiError(404, "itemNotFound", `${kind} ${id} could not be found.`);
}

export function disallowed(rule: string): ApiError {
  return new ApiError(403, "forbidden", `Policy doesn't allow ${rule} to be performed.`);
}

/** The message starts with the name of the service's exception. */
export function overLimit(exception: string, message: string): ApiError {
  return new ApiError(413, "overLimit", `${exception}: ${message}`);
}

export function cinderErrorBody({ type, status, message }: ApiError): Json {
  return { [type]: { code: status, message, ...(status === 413 && { retryAfter: "0" }) } };
}
