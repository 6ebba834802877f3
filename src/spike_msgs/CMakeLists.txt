cmake_minimum_required(VERSION 3.16)
project(spike_msgs)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/EncoderState.msg
  msg/Event.msg
  msg/Feedback.msg
  msg/Label.msg
  msg/Lesson.msg
  msg/Sample.msg
  msg/Segment.msg
  msg/Spikes.msg
  msg/Teach.msg
  srv/Attach.srv
  srv/Forget.srv
  srv/History.srv
  srv/Load.srv
  srv/Rename.srv
  srv/Restore.srv
  srv/Save.srv
  srv/Teach.srv
  DEPENDENCIES builtin_interfaces std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
