/** Adds the token and nothing else, and drops the body of a reply that is no success, as both of Hermes's do. */
export async function fetchJSON(url, init) {
  const response = await fetch(url, { ...init, headers: { ...init.headers, 'x-hermes-session-token': 'token' } });
  if (!response.ok) throw new Error(String(response.status));
  return response.json();
}
