// Lead through Doccano's login and back.

import { get, needsLogin, post } from "./api.js";

const KEPT = "sense-tagger/login";
let isNewLink = false;

// A lone user's link carries her login after the #, a part that no request or log ever holds.
export function takeLoginFromLink() {
  const [, username, password] = location.hash.match(/^#login=([^:]+):(.+)$/) ?? [];
  if (!window.senseTagger.linksLogIn || !password) return;
  sessionStorage.setItem(KEPT, JSON.stringify({ username, password }));
  history.replaceState(history.state, "", location.pathname + location.search);
  isNewLink = true;
}

export async function logInByLink() {
  const login = JSON.parse(sessionStorage.getItem(KEPT));
  if (!login) return false;
  try {
    await post("/v1/auth/login/", login);
    return true;
  } catch (error) {
    if (error.status === 400) sessionStorage.removeItem(KEPT);
    return false;
  }
}

export async function isLoggedIn() {
  takeLoginFromLink();
  if (isNewLink) {
    isNewLink = false;
    if (await logInByLink()) return true;
  }
  try {
    return Boolean(await get("/v1/me"));
  } catch (error) {
    if (!needsLogin(error)) throw error;
    return logInByLink();
  }
}

export const loginRoute = (path) => ({ path: "/auth", query: { next: path } });

// Doccano's login always goes on to the list of projects, and forgets the link.
export function afterLogin(route) {
  const { next } = route.query;
  return /^(\/\w\w)?\/projects\/\d+\/[\w-]+$/.test(next) ? { path: next } : undefined;
}
