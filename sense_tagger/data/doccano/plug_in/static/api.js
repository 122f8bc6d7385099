// Requests to the server. A failure has a `status` if the server itself refused.

const PATIENCE_MS = 15000;

async function request(path, options) {
  const reply = await fetch(path, {
    cache: "no-store",
    signal: AbortSignal.timeout(PATIENCE_MS),
    ...options,
  });
  if (!reply.ok) throw Object.assign(new Error(reply.statusText), { status: reply.status });
  // This fails for a network's own login page, which must not pass for a saved answer.
  return reply.json();
}

export const get = (path) => request(path);

export function post(path, content) {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  return request(path, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": token },
    body: JSON.stringify(content),
  });
}

export const needsLogin = (error) => error.status === 401 || error.status === 403;
