import { ApiError } from "../core/errors.ts";

export function invalid(message: string): ApiError {
  return new ApiError(400, "ValidationError", message);
}

export function forbidden(action: string): ApiError {
  return new ApiError(403, "Forbidden", `You are not authorized to perform the requested action: ${action}.`);
}

export function missing(kind: string, id: unknown): ApiError {
  return new ApiError(404, "NotFound", `Could not find ${kind}: ${id}.`);
}

export function duplicate(kind: string, detail: string): ApiError {
  return new ApiError(409, "Conflict", `Conflict occurred attempting to store ${kind} - ${detail}.`);
}
