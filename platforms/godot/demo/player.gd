extends CharacterBody3D
## Walks by the arrow keys. Its TroddenFigure leaves the prints.

## Metres a second on hard ground.
const SPEED := 2.0
## Radians a second.
const TURNING := 2.0

@export var ground: TroddenGround


func _ready() -> void:
	global_position.y = ground.get_height(global_position)
	reset_physics_interpolation()


func _physics_process(delta: float) -> void:
	rotate_y(Input.get_axis("ui_right", "ui_left") * TURNING * delta)
	var wanted := global_basis.z * Input.get_axis("ui_up", "ui_down") * SPEED
	wanted.y = velocity.y + get_gravity().y * delta
	velocity = ground.wade(global_position, wanted)
	move_and_slide()
