import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";

export const badRequest = (message: string): ApiError => new ApiError(400, "badRequest", message);
export const invalidInput = (reason: string): ApiError => badRequest(`Invalid input received: ${reason}`);
export const invalidVolume = (reason: string): ApiError => badRequest(`Invalid volume: ${reason}`);

export function notFound(kind: string, id: string): ApiError {
  return new ApiError(404, "itemNotFound", `${kind} ${id} could not be found.`);
}

export function cinderErrorBody({ type, status, message }: ApiError): Json {
  return { [type]: { code: status, message } };
}
