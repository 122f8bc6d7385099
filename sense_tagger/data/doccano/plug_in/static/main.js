// Add our page to Doccano's router, under Doccano's own header.

import { get } from "./api.js";
import { afterLogin, isLoggedIn, loginRoute, takeLoginFromLink } from "./login.js";
import { openPage } from "./page.js";

const STOCK_PAGE = "projects-id-intent-detection-and-slot-filling";

takeLoginFromLink();
const app = await window.senseTagger.app;
const router = app.$router;
const pathOf = (project) => app.localePath(`/projects/${project}/label`);
const isNamed = (route, name) => route.name?.split("___")[0] === name;

const component = {
  layout: "projects",
  middleware: ["check-auth", "auth"],
  render: (element) => element("div"),
  mounted() {
    const { params, query, path } = this.$route;
    // The header names the project. Whether she may see it is for the page to say.
    app.$store.dispatch("projects/setCurrentProject", params.id).catch(() => {});
    this.closePage = openPage(this.$el, Number(params.id), Number(query.line), {
      goToProject: (project) => router.replace(pathOf(project)),
      goToLogin() {
        app.$store.commit("auth/setAuthenticated", false);
        router.push(loginRoute(path));
      },
    });
  },
  beforeDestroy() {
    this.closePage();
  },
};

// Doccano's lists of lines and comments name a line by its place in a search.
async function lineAt(project, { page, q = "" }) {
  const query = new URLSearchParams({ limit: 1, offset: page - 1, q });
  return (await get(`/v1/projects/${project}/examples?${query}`)).results[0]?.id;
}

async function detour(to, from) {
  if (isNamed(from, "auth") && isNamed(to, "projects")) return afterLogin(from);
  if (isNamed(to, "projects-id-label") && !(await isLoggedIn())) return loginRoute(to.path);
  if (!isNamed(to, STOCK_PAGE) || isNamed(from, STOCK_PAGE)) return undefined;
  const project = Number(to.params.id);
  const ours = await get("/v1/sense-tagger/projects");
  if (!ours.some(({ id }) => id === project)) {
    return to.query.page ? undefined : { path: to.path, query: { page: "1" } };
  }
  const picked = isNamed(from, "projects-id-dataset") || isNamed(from, "projects-id-comments");
  return { path: pathOf(project), query: picked ? { line: await lineAt(project, to.query) } : {} };
}

// Ahead of Doccano's own guards, which would send her to the login and forget the link.
router.beforeHooks.unshift((to, from, next) => detour(to, from).then(next, () => next()));
router.afterEach(() => document.documentElement.classList.remove("st-starting"));

// Adding a route makes the router look at the address again.
router.addRoutes(
  app.$i18n.locales.map(({ code }) => ({
    path: `${code === app.$i18n.defaultLocale ? "" : `/${code}`}/projects/:id/label`,
    name: `projects-id-label___${code}`,
    component,
  })),
);
