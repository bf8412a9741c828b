package link

import "regexp"

// Connect is where a user begins to connect an account. The id is a request's, or that of a link made ahead of any task.
func (b Base) Connect(id string) string { return string(b) + "/connect/" + id }

// ConnectCallback is a connection's redirect URI. Each has its own, so that one provider cannot answer for another.
func (b Base) ConnectCallback(connection string) string {
	return string(b) + "/connections/" + connection + "/callback"
}

// ConnectClient is the document that describes a connection's client, and so that client's id.
func (b Base) ConnectClient(connection string) string {
	return string(b) + "/connections/" + connection + "/client.json"
}

var connectLinks = regexp.MustCompile(`https?://\S+/connect/req_[0-9a-f]{32}`)

// HideConnect takes the links of requests out of a text that a model is to read.
func HideConnect(text string) string { return connectLinks.ReplaceAllLiteralString(text, "[link]") }
