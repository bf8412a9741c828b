package console

import "callyard.dev/callyard/orchestration/internal/access"

func (c *console) controlRoutes() routes {
	return routes{
		"GET /controls/banner": c.needs(access.ReadCatalog, bannerAlone),
	}
}
