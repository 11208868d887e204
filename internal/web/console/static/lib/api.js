// Calls to the gateway. The session cookie goes along by itself.

export class ApiError extends Error {
  // A status of 0 means that there was no answer.
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// url`/api/agents/${name}` escapes each value.
export const url = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

const noAnswer = () => {
  throw new ApiError(0, "The gateway does not answer. Check that Parley is running.");
};

// With a key, the gateway acts only once however often the request is sent.
export async function send(method, path, body, { signal, key } = {}) {
  const headers = key ? { "Idempotency-Key": key } : {};
  if (body !== undefined && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(path, { method, headers, body, signal }).catch(noAnswer);
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("signedout"));
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail || `The gateway answered with the error ${response.status}.`);
}

const calling = (method) => async (path, body, options) => {
  const text = await (await send(method, path, body, options)).text().catch(noAnswer);
  return text ? JSON.parse(text) : null;
};

export const api = {
  get: calling("GET"),
  post: calling("POST"),
  put: calling("PUT"),
  patch: calling("PATCH"),
  delete: calling("DELETE"),
};
