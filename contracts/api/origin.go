package api

// ArgumentOrigin says where the value of one argument came from. It never holds the value.
type ArgumentOrigin struct {
	Path   string `json:"path" example:"address.city" doc:"A member of an argument is listed only if it came from elsewhere than what it is part of."`
	Origin string `json:"origin" enum:"bound,user,tool,untrusted,model" doc:"For a list or an object, that of its least trusted part."`
	In     string `json:"in,omitempty" enum:"context,message,answer,edit,call,result,unsearched" doc:"Where the value stands. With unsearched it was not found, but may stand in untrusted content that could not be searched."`
	Event  int64  `json:"event,omitempty" doc:"The seq of the task's event in which it stands."`
	Call   string `json:"call,omitempty" doc:"The call that this event is about."`
	Tool   string `json:"tool,omitempty" doc:"That call's tool."`
	Link   string `json:"link,omitempty" doc:"When one request is fetched: that place in the console."`
}
