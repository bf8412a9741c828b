package main

import (
	"strings"

	"callyard.dev/callyard/workers"
)

func read(name, description string) workers.Spec {
	return workers.Spec{Name: name, Description: description, Effect: workers.Read}
}

type byEmail struct {
	Email string `json:"email" doc:"The address that the customer has given."`
}

func (s *shop) findUserByEmail() workers.Tool {
	return tool(s, read("find_user_id_by_email", "Identify the customer by e-mail address. Gives the user id."), func(v view, by byEmail) (string, error) {
		return v.onlyUser("e-mail address", func(u user) bool { return strings.EqualFold(u.Email, by.Email) })
	})
}

type byName struct {
	name
	Zip string `json:"zip" doc:"The zip code that the customer has given."`
}

func (s *shop) findUserByName() workers.Tool {
	return tool(s, read("find_user_id_by_name_zip", "Identify the customer by name and zip code. Gives the user id."), func(v view, by byName) (string, error) {
		return v.onlyUser("name and zip code", func(u user) bool {
			return strings.EqualFold(u.Name.First, by.First) && strings.EqualFold(u.Name.Last, by.Last) && u.Address.Zip == by.Zip
		})
	})
}

func (v view) onlyUser(by string, matches func(user) bool) (string, error) {
	var ids []string
	for id := range v.file.Users {
		if u, _ := v.user(id); matches(u) {
			ids = append(ids, id)
		}
	}
	switch len(ids) {
	case 0:
		return "", workers.Fail("No customer has that %s.", by)
	case 1:
		return ids[0], nil
	}
	return "", workers.Fail("Several customers have that %s.", by)
}

type userID struct {
	User string `json:"user_id" doc:"The customer's user id."`
}

func (s *shop) getUser() workers.Tool {
	return tool(s, read("get_user_details", "Get a customer's address, payment methods and order ids."), func(v view, id userID) (user, error) {
		return v.user(id.User)
	})
}

type orderID struct {
	Order string `json:"order_id" doc:"The order's id, which begins with #W."`
}

func (s *shop) getOrder() workers.Tool {
	return tool(s, read("get_order_details", "Get an order's status, items, address and payments."), func(v view, id orderID) (order, error) {
		return v.order(id.Order)
	})
}

type productID struct {
	Product string `json:"product_id" doc:"A product's id, and not an item's."`
}

func (s *shop) getProduct() workers.Tool {
	spec := read("get_product_details", "List a product's items, with their options, prices and availability.")
	return tool(s, spec, func(v view, id productID) (product, error) { return find("product", id.Product, v.file.Products) })
}

type itemID struct {
	Item string `json:"item_id" doc:"An item's id, and not a product's."`
}

func (s *shop) getItem() workers.Tool {
	return tool(s, read("get_item_details", "Get one item's options, price and availability."), func(v view, id itemID) (variant, error) {
		_, found, err := v.item(id.Item)
		return found, err
	})
}

func (s *shop) listProducts() workers.Tool {
	return tool(s, read("list_all_product_types", "List the names and ids of all products."), func(v view, _ struct{}) (map[string]string, error) {
		ids := map[string]string{}
		for id, p := range v.file.Products {
			ids[p.Name] = id
		}
		return ids, nil
	})
}
