extends Node3D
## The demo's keys, but for those that walk.

const SAVE := "user://meadow.tracks"

@onready var ground: TroddenGround = $Ground
@onready var player: Node3D = $Player
@onready var ball: RigidBody3D = $Ball
@onready var status: Label = $Status


func _ready() -> void:
	ball.position.y = ground.get_height(ball.position) + 0.3
	ball.reset_physics_interpolation()


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if not key.pressed or key.echo:
		return
	match key.keycode:
		KEY_SPACE:
			ground.blast(player.to_global(Vector3(0, 0, -3)), 1.0, 0.12)
		KEY_B:
			ball.global_position = player.to_global(Vector3(0.6, 1.2, -0.8))
			ball.linear_velocity = player.global_basis * Vector3(0, 1, -5)
			ball.reset_physics_interpolation()
		KEY_S:
			status.text = "Saving: " + error_string(ground.save_tracks(SAVE))
		KEY_L:
			status.text = "Loading: " + error_string(ground.load_tracks(SAVE))


func _on_ball_landed(hit: TroddenHit, speed: float) -> void:
	status.text = "The ball has landed on %s at %.1f m/s" % [hit.layer, speed]
