/** The base of every expected failure. Its message is fit for users and holds no secret. */
export class CloudError extends Error {
  override name = "CloudError";
}

interface ApiErrorFacts {
  status: number;
  /** The service's name for the fault, such as "PortNotFound" or "itemNotFound". */
  type?: string | undefined;
  detail: string;
  requestId?: string | undefined;
  fromService: boolean;
  resent?: boolean | undefined;
}

/** A final reply that was not a success. */
export class ApiError extends CloudError {
  override name = "ApiError";
  readonly status: number;
  readonly type: string | undefined;
  /** The service's own message. */
  readonly detail: string;
  readonly requestId: string | undefined;
  /** The reply had the service's own error shape, so it is not a proxy's page. */
  readonly fromService: boolean;
  /**
   * An earlier attempt of this request had an unknown outcome. If it succeeded, that may be the cause of this refusal.
   */
  readonly resent: boolean;

  constructor(message: string, facts: ApiErrorFacts) {
    super(message);
    this.status = facts.status;
    this.type = facts.type;
    this.detail = facts.detail;
    this.requestId = facts.requestId;
    this.fromService = facts.fromService;
    this.resent = facts.resent ?? false;
  }

  /** The service itself says that the object is missing. Neutron's HTTPNotFound is an unknown path or a policy refusal. */
  get notFound(): boolean {
    return this.status === 404 && this.fromService && this.type !== "HTTPNotFound";
  }
}

/** A request that must not be repeated blindly may or may not have taken effect. */
export class OutcomeUnknownError extends CloudError {
  override name = "OutcomeUnknownError";
  /** Set if a gateway said that the service is overloaded or unavailable. That is retried until the deadline. */
  readonly overload: { readonly retryAfterMs: number } | undefined;

  constructor(message: string, overload?: OutcomeUnknownError["overload"]) {
    super(message);
    this.overload = overload;
  }
}

/** A create's reply was lost. Similar objects exist, but nothing proves that it made one of them. */
export class UndecidedError extends OutcomeUnknownError {
  override name = "UndecidedError";
  readonly candidates: readonly string[];

  constructor(message: string, candidates: readonly string[]) {
    super(message);
    this.candidates = candidates;
  }
}

/** A look-up that needs one object found none, or several. */
export class NoMatchError extends CloudError {
  override name = "NoMatchError";
}

/** Something else has the name or the place that a create needs. The same run may be about to delete it. */
export class ConflictError extends CloudError {
  override name = "ConflictError";
}

/** A success whose body lacks what was asked for. */
export class UnusableReplyError extends CloudError {
  override name = "UnusableReplyError";
}

/** The caller's signal ended the work. */
export class InterruptedError extends CloudError {
  override name = "InterruptedError";

  constructor(message = "Interrupted.") {
    super(message);
  }
}

/** Turns an expected failure into `undefined`. */
export async function unlessFailed<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof CloudError) return undefined;
    throw error;
  }
}

/** The `code` of a system or library error, such as "ENOENT". */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Turns the service's own "not found" into `undefined`. Any other failure stays one. */
export async function unlessGone<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof ApiError && error.notFound) return undefined;
    throw error;
  }
}

/** Whether the login may not make the request. Access rules refuse with 401, and Neutron's policies with a 404. */
function isHidden(error: unknown): error is ApiError {
  return error instanceof ApiError && ([401, 403].includes(error.status) || error.type === "HTTPNotFound");
}

/** Like `unlessGone`, for an optional read that a policy may forbid. */
export async function unlessHidden<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await unlessGone(work);
  } catch (error) {
    if (isHidden(error)) return undefined;
    throw error;
  }
}
