"""URLs, pages and robots.txt, as every part of the crawl understands them."""
