package expr

import "testing"

func TestASumIsExact(t *testing.T) {
	expectValues(t, map[string]string{
		"[args.a, args.b].sum()": "0.3", "[0.1, 0.2].sum() == 0.3": "true", "args.list.sum()": "3.5", "[].sum()": "0", "[1, 2].sum() / 2": "1",
		"args.list.map(x, [x, x].sum()).sum()": "7", "[args.net, args.fee].sum()": "20.3",
		"[args.big, 1].sum()": "fault: overflow", "[args.start].sum()": "fault: args.start", "args.price.sum()": "fault: args.price",
	})
}
