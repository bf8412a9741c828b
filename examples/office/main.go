// Command office is the worker for the example playbooks. It has made-up
// figures, and logs what a real one would do.
package main

import (
	"context"
	"log/slog"
	"regexp"

	"callyard.dev/callyard/workers"
)

type company struct {
	Name  string `json:"name" doc:"The company's name."`
	Email string `json:"email" doc:"Its e-mail address." format:"email"`
}

type customer struct {
	ID string `json:"customer_id" doc:"The id that create_customer gave."`
}

type vat struct {
	ID string `json:"vat_id" doc:"A VAT id, such as DE123456789."`
}

type mail struct {
	To   string `json:"to" doc:"The recipient's e-mail address." format:"email"`
	Text string `json:"text" doc:"Plain text."`
}

type month struct {
	Month string `json:"month" doc:"Such as 2030-01." pattern:"^[0-9]{4}-[0-9]{2}$"`
}

type department struct {
	Name   string `json:"name"`
	Head   string `json:"head"`
	Target int    `json:"target"`
	Sales  int    `json:"sales"`
}

var germanVAT = regexp.MustCompile(`^DE\d{9}$`)

func main() {
	workers.Main(
		workers.Func(workers.Spec{Name: "create_customer", Description: "Add a company to the customer file."},
			func(ctx context.Context, c company) (customer, error) {
				slog.Info("created a customer", "name", c.Name)
				return customer{"cus_" + workers.CallOf(ctx).ID}, nil
			}),
		workers.Func(workers.Spec{Name: "delete_customer", Description: "Take a company out of the customer file.", Effect: workers.Idempotent},
			func(_ context.Context, c customer) (string, error) {
				slog.Info("deleted a customer", "id", c.ID)
				return "Deleted.", nil
			}),
		workers.Func(workers.Spec{Name: "check_vat", Description: "Check that a VAT id is a valid German one.", Effect: workers.Read},
			func(_ context.Context, v vat) (vat, error) {
				if !germanVAT.MatchString(v.ID) {
					return v, workers.Fail("%s is not a valid VAT id.", v.ID)
				}
				return v, nil
			}),
		workers.Func(workers.Spec{Name: "mail", Description: "Send an e-mail from the office.", Summary: "Mail {to}: {text}"},
			func(_ context.Context, m mail) (string, error) {
				slog.Info("sent a mail", "to", m.To, "text", m.Text)
				return "Sent.", nil
			}),
		workers.Func(workers.Spec{Name: "sales_report", Description: "Get each department's sales and target for a month.", Effect: workers.Read},
			func(context.Context, month) ([]department, error) {
				return []department{
					{"North", "north@example.com", 100, 80}, {"South", "south@example.com", 100, 130}, {"West", "west@example.com", 50, 45},
				}, nil
			}),
	)
}
