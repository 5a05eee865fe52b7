"""A Discourse forum on loopback: its routes, its settings, and faults on demand."""

import re
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.fake_forum_content import CHUNK_SIZE, Content, stamp
from tests.support.fake_forum_faults import discourse_error, html_page, plain_throttle
from tests.support.loopback import LoopbackServer, Response, json_response, redirect

ROBOTS = "User-agent: *\nDisallow: /admin/\nDisallow: /search\nDisallow: /u/\nDisallow: /t/*/*.rss\n"
_LONGEST_URL = 2000
_CATEGORIES_A_PAGE = 20
_SCORED_TOPICS = 5


@dataclass
class _Fault:
    pattern: str
    effect: object
    times: float
    skip: int


class FakeForum(LoopbackServer, Content):
    def __init__(self, subfolder=""):
        LoopbackServer.__init__(self)
        Content.__init__(self)
        self.subfolder = subfolder
        self.url = self.origin + subfolder
        self.robots = ROBOTS
        self.page_size = 30
        self.last_page = 2000
        self.ignored = set()
        """Parameters of listings that this server does not know, such as per_page."""
        self.closed_routes = set()
        self.has_sitemap = True
        self.sitemap_page_size = 10_000
        self.has_lazy_categories = False
        self.has_detailed_404 = False
        self.is_login_required = False
        self.api_key = None
        self.slowed_crawler = None
        """An agent that, if taken for a crawler, must wait a minute after each request."""
        self.original_cookie = None
        """If set, posts come translated but for anonymous readers who send it."""
        self.most_post_ids = None
        self._must_wait = False
        self._cached_sitemap = None
        self._faults = []
        self._lock = threading.Lock()

    def inject(self, pattern, effect, *, times=1, skip=0):
        """After `skip` requests that match, the next `times` (None: all) meet `effect`.

        That is a Response, or a function of the request, which may return None to let the forum answer.
        """
        self._faults.append(_Fault(pattern, effect, float("inf") if times is None else times, skip))

    def heal(self):
        self._faults.clear()

    def cache_sitemap(self):
        """From now on the sitemap shows the topics as they are at this moment."""
        self._cached_sitemap = self._sitemap_entries()

    def topics_requested(self):
        found = (re.search(r"/t/(\d+)\.json$", request.path) for request in self.requests)
        return [int(match[1]) for match in found if match]

    def listings_requested(self):
        return [request.target for request in self.requests if re.search(r"/latest|/c/", request.path)]

    def answer(self, request):
        with self._lock:
            due = []
            for fault in self._faults:
                if re.search(fault.pattern, request.target):
                    fault.skip -= 1
                    if fault.skip < 0 and fault.times > 0 and not due:
                        fault.times -= 1
                        due.append(fault.effect)
        for effect in due:
            if response := effect(request) if callable(effect) else effect:
                return response
        return self.serve(request)

    def serve(self, request):
        if request.path == "/robots.txt":
            return html_page(404) if self.robots is None else Response(200, self.robots.encode())
        if not request.path.startswith(self.subfolder + "/"):
            return html_page(404)
        if len(request.target) > _LONGEST_URL:
            return html_page(414)
        key = request.headers.get("api-key")
        if (key is not None and key != self.api_key) or request.headers.get("api-username") == "":
            return discourse_error(403, "invalid_access")
        if self.is_login_required and key is None:
            return discourse_error(403, "not_logged_in")
        agent = request.headers.get("user-agent", "")
        if self.slowed_crawler and self.slowed_crawler in agent and _is_crawler(agent):
            self._must_wait = not self._must_wait
            if not self._must_wait:
                return plain_throttle(60)
        path = request.path.removeprefix(self.subfolder)
        for pattern, route in (
            (r"/latest\.json", self._listing),
            (r"/c/(.+)/(\d+)(?:/l/(latest))?(\.json)?", self._category_listing),
            (r"/categories\.json", self._categories),
            (r"/site\.json", self._site),
            (r"/sitemap(?:_(\w+))?\.xml", self._sitemap),
            (r"/t/(\d+)\.json", self._topic),
            (r"/t/(\d+)/posts\.json", self._posts),
        ):
            if (match := re.fullmatch(pattern, path)) and path not in self.closed_routes:
                return route(request, *match.groups())
        return discourse_error(404, "not_found")

    def _slug_path(self, category):
        parent = self.categories.get(category.parent_id)
        return f"{self._slug_path(parent)}/{category.slug}" if parent else category.slug

    def _category_listing(self, request, slugs, category_id, view, suffix):
        category = self.categories.get(int(category_id))
        if category is None:
            return discourse_error(404, "not_found")
        if slugs != self._slug_path(category):
            return redirect(f"{self.url}/c/{self._slug_path(category)}/{category.id}")
        return self._listing(request, category, view or category.default_view) if suffix else html_page(200)

    def _is_listed(self, topic, category):
        home = self.categories[topic.category_id]
        if not topic.is_visible or topic.has_muted_tag:
            return False
        if home is category:
            return True
        is_shown = not home.is_muted and topic.id != home.definition_topic_id
        return is_shown and (category is None or home.parent_id == category.id)

    def _listing(self, request, category=None, view="latest"):
        query = {k: v for k, v in parse_qsl(urlsplit(request.target).query) if k not in self.ignored}
        page, size = int(query.get("page", 0)), int(query.get("per_page", self.page_size))
        if page > self.last_page or not 1 <= size <= 100:
            return discourse_error(400, "invalid_parameters")
        topics = [topic for topic in list(self.topics.values()) if self._is_listed(topic, category)]
        if view != "latest":
            topics = topics[:_SCORED_TOPICS]
        if "topic_ids" in query:
            topics = [topic for topic in topics if str(topic.id) in query["topic_ids"].split(",")]
        if "before" in query:
            limit = datetime.now(UTC) - timedelta(days=int(query["before"]))
            topics = [topic for topic in topics if topic.created_at < limit]
        by_creation = query.get("order") == "created"
        topics.sort(
            key=lambda t: t.created_at if by_creation else t.bumped_at, reverse=query.get("ascending") != "true"
        )
        if category or not by_creation:
            topics.sort(key=lambda topic: not topic.is_pinned)
        rows = [self.row_json(topic) for topic in topics[page * size : (page + 1) * size]]
        listing = {"per_page": size, "topics": rows}
        if len(rows) == size:
            route = request.path.removesuffix(".json")
            listing["more_topics_url"] = f"{route}?{urlencode(query | {'page': page + 1})}"
        return json_response({"users": [], "topic_list": listing})

    def _categories(self, request):
        parent_id, page = int(request.value("parent_category_id", 0)) or None, int(request.value("page", 1))
        shown = self.children(parent_id)
        if self.has_lazy_categories:
            shown = shown[(page - 1) * _CATEGORIES_A_PAGE : page * _CATEGORIES_A_PAGE]
            if not parent_id:
                shown += [child for parent in shown for child in self.children(parent.id)[:5]]
        entries = [self.category_json(category) for category in shown]
        if request.value("include_subcategories") == "true" and not self.has_lazy_categories:
            for entry in entries:
                entry["subcategory_list"] = [self.category_json(child) for child in self.children(entry["id"])]
        return json_response({"category_list": {"categories": entries}})

    def _site(self, request):
        categories = [] if self.has_lazy_categories else list(map(self.category_json, self.categories.values()))
        return json_response({"default_archetype": "regular", "categories": categories})

    def _sitemap_entries(self):
        return [
            f"<url><loc>{self.url}/t/made-up/{topic.id}</loc><lastmod>{stamp(topic.bumped_at)}</lastmod></url>"
            for topic in list(self.topics.values())
            if topic.is_visible
        ]

    def _sitemap(self, request, name):
        if not self.has_sitemap:
            return html_page(404)
        entries, size = self._cached_sitemap or self._sitemap_entries(), self.sitemap_page_size
        if name is None:
            names = ["recent", *range(1, -(-len(entries) // size) + 1)]
            return sitemap(
                "sitemapindex", (f"<sitemap><loc>{self.url}/sitemap_{n}.xml</loc></sitemap>" for n in names)
            )
        if name == "recent":
            limit = datetime.now(UTC) - timedelta(days=3)
            return sitemap(
                "urlset",
                (
                    f"<url><loc>{self.url}/t/made-up/{t.id}?page=2</loc><lastmod>{stamp(t.bumped_at)}</lastmod></url>"
                    for t in list(self.topics.values())
                    if t.is_visible and t.bumped_at > limit
                ),
            )
        return sitemap("urlset", entries[(int(name) - 1) * size : int(name) * size])

    def _topic(self, request, topic_id):
        topic = self.topics.get(int(topic_id))
        if topic is None:
            return discourse_error(
                410 if self.has_detailed_404 and int(topic_id) in self.deleted else 404, "not_found"
            )
        return self._localised(request, self.topic_json(topic, topic.posts[:CHUNK_SIZE]))

    def _posts(self, request, topic_id):
        topic = self.topics.get(int(topic_id))
        if topic is None:
            return discourse_error(403, "invalid_access")
        if ids := request.values("post_ids[]"):
            posts = [post for post in topic.posts if str(post.id) in ids][: self.most_post_ids]
        else:
            posts = [post for post in topic.posts if post.number > int(request.value("post_number", 0))][
                :CHUNK_SIZE
            ]
        page = {"post_stream": {"posts": [self.post_json(topic, post) for post in posts]}, "id": topic.id}
        return self._localised(request, page)

    def _localised(self, request, reply):
        cookies = () if "api-key" in request.headers else request.headers.get("cookie", "").split("; ")
        if self.original_cookie and self.original_cookie not in cookies:
            for post in reply["post_stream"]["posts"]:
                post |= {"cooked": "<p>Traduction inventée.</p>", "is_localized": True}
        return json_response(reply)


def _is_crawler(agent):
    """An agent that names a browser, or Discourse itself, is one only if it also says so."""
    return not re.search("(?i)webkit|gecko|chrome|discourse", agent) or bool(re.search("(?i)bot|crawler", agent))


def sitemap(root, entries):
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    return Response(200, f"{head}{''.join(entries)}</{root}>".encode(), {"Content-Type": "application/xml"})
